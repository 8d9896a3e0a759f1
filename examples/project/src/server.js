// A sample for CVE Lens. Hover over any id below.
const express = require('express');

const app = express();

// Billing logs this header with Log4j, so refuse look-ups until CVE-2021-44228 is fixed there.
app.use((request, response, next) =>
  request.get('user-agent')?.includes('${') ? response.sendStatus(400) : next(),
);

// Next.js trusts this internal header: CVE-2025-29927.
app.use((request, _response, next) => {
  delete request.headers['x-middleware-subrequest'];
  next();
});

// Other ids lead to their CVE. This one is about qs: GHSA-hrpp-h998-j3pp.
app.set('query parser', 'simple');

// Only fixed targets, because of CVE-2024-29041.
app.get('/basket', (_request, response) => response.redirect('/checkout'));

// Any spelling works. The build host still needs its kernel update for cve_2022_34918.
module.exports = app;
