import Fastify from 'fastify';
import { expect, it, onTestFinished } from 'vitest';
import { limitTime } from '../../src/http/timeouts.js';
import { Client, verdict } from '../support/client.js';

it('answers 503 for a handler that hangs, also after reading a body, and takes no harm when it ends', async () => {
  const api = Fastify().addHook('onRequest', limitTime);
  onTestFinished(() => api.close());
  const endings: (() => void)[] = [];
  api.post('/', { config: { timeoutMs: 50 } }, () => new Promise((resolve) => endings.push(() => resolve({}))));
  api.get('/', async () => ({}));
  const client = new Client(await api.listen({ host: '127.0.0.1', port: 0 }));
  expect(verdict(await client.send('POST', '/', { some: 'body' }))).toBe('503 unavailable');
  for (const end of endings) end();
  expect(verdict(await client.get('/'))).toBe('200');
});
