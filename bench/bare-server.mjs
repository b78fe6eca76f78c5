// The yardstick: node:http with a fixed reply, and nothing else.
import { createServer } from 'node:http';
import { keepNextTickFast } from '../dist/engine/tuning.js';

// It sits idle between its turns, and without this would lose the speed that Doorbuster keeps.
keepNextTickFast();

const body = '{"ok":true}';
const headers = { 'content-type': 'application/json', 'content-length': body.length };

createServer((_request, response) => response.writeHead(200, headers).end(body)).listen(
  Number(process.argv[2]),
  '127.0.0.1',
  () => console.log('listening'),
);
