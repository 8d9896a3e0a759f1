// Replaces `console` in code bundled for the extension host, whose own goes to the window among its noise.
import { Console } from 'node:console';
import fs from 'node:fs';
import { Writable } from 'node:stream';

export const console = new Console(
  new Writable({
    write(chunk, _encoding, done) {
      fs.appendFileSync(process.env.CVE_LENS_TEST_LOG, chunk);
      done();
    },
  }),
);
