// The yardstick: node:http with a fixed reply, and nothing else. With "together", it sends replies as Doorbuster does.
import { createServer } from 'node:http';
import { sendSoon } from '../dist/http/front/replies.js';
import { keepNextTickFast } from '../dist/runtime/tuning.js';

// It sits idle between its turns, and without this would lose the speed that Doorbuster keeps.
keepNextTickFast();

const [port, manner] = process.argv.slice(2);
const body = '{"ok":true}';
const headers = ['content-type', 'application/json', 'content-length', String(body.length)];
const atOnce = (_request, response) => response.writeHead(200, headers).end(body);
const together = (_request, response) => sendSoon(response, 200, headers, body);

createServer(manner === 'together' ? together : atOnce).listen(Number(port), '127.0.0.1', () =>
  console.log('listening'),
);
