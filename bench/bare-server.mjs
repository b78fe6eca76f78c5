// The yardstick: node:http with a fixed reply, and nothing else.
import { createServer } from 'node:http';

const body = '{"ok":true}';
const headers = { 'content-type': 'application/json', 'content-length': body.length };

createServer((_request, response) => response.writeHead(200, headers).end(body)).listen(
  Number(process.argv[2]),
  '127.0.0.1',
  () => console.log('listening'),
);
