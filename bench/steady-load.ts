import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { sleep } from '../test/support/wait.js';
import type { Load } from './load.js';

const CONNECTIONS = 1000;

/**
 * Buyers who arrive at a fixed rate, whatever the server does. A latency counts from when its request was due, so a
 * stall is charged for every buyer that it delays. A reply is small enough to come in one piece.
 */
export async function sendSteadily(url: string, crowd: string, seconds: number, rate: number): Promise<Load> {
  const { port, pathname } = new URL(url);
  const tokens = readFileSync(crowd, 'latin1').split('\n', rate * seconds);
  const requests = tokens.map((token) =>
    Buffer.from(`POST ${pathname} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${token}\r\nContent-Length: 0\r\n\r\n`),
  );
  const latencies = new Float64Array(requests.length);
  const dueAt = new Map<Socket, number>();
  let [answers, refusals] = [0, 0];

  const idle = Array.from({ length: CONNECTIONS }, () =>
    connect({ port: Number(port), host: '127.0.0.1', noDelay: true }),
  );
  for (const socket of idle) {
    socket.on('data', (bytes) => {
      latencies[answers++] = performance.now() - Number(dueAt.get(socket));
      if (bytes.toString('latin1', 0, 10) !== 'HTTP/1.1 2') refusals++;
      idle.push(socket);
    });
  }
  await Promise.all(idle.map((socket) => once(socket, 'connect')));
  await sleep(300);

  const startedAt = performance.now();
  for (let sent = 0; answers < requests.length; await sleep(1)) {
    const due = Math.min(requests.length, ((performance.now() - startedAt) * rate) / 1000);
    for (; sent < due && idle.length > 0; sent++) {
      const socket = idle.pop() as Socket;
      dueAt.set(socket, startedAt + (1000 * sent) / rate);
      socket.write(requests[sent] as Buffer);
    }
  }
  for (const socket of idle) socket.destroy();
  return { answers, refusals, lost: 0, seconds, p99Ms: latencies.sort()[Math.floor(answers * 0.99)] ?? Number.NaN };
}
