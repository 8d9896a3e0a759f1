import { once } from 'node:events';
import http from 'node:http';

/** An HTTP server on a free loopback port. */
export async function listen(handler: http.RequestListener, port = 0) {
  const server = http.createServer(handler).listen(port, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
