import { EventEmitter } from 'node:events';
import type { Server } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { acceptFirst } from '../../src/http/front/accept-first.js';

it.each([
  ['until connections stop coming', 1, 30, 31],
  ['for a quarter of a second while thousands are let in', 1 / 16, Infinity, 250],
  ['for up to a second while turns are so long that few are', 50, Infinity, 1000],
])('holds a request %s', async (_name, turnMs, connections, heldMs) => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const server = new EventEmitter();
  let answeredAt: number | undefined;
  const { take } = acceptFirst(server as Server, () => {
    answeredAt = now;
  });

  for (let turn = 0; answeredAt === undefined; turn++) {
    if (turn < connections) server.emit('connection');
    if (turn === 0) take({} as never, {} as never);
    now += turnMs;
    await nextTurn();
  }
  expect(answeredAt).toBe(heldMs);
});
