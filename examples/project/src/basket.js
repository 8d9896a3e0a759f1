// CVE Lens finds these imports, and says so in the hover of each package's findings.
const axios = require('axios');
const sumBy = require('lodash/sumBy');

exports.total = (items) => sumBy(items, ({ price, amount }) => price * amount);

exports.bill = (items) => axios.post('https://billing.example.com/invoices', { total: exports.total(items) });
