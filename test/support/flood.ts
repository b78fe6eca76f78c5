import { connect, type Socket } from 'node:net';

/** A connection that sends 200 KB of one request, or `count` of it, and never reads. */
export function sendUnread(url: string, path: string, count?: number): Socket {
  const request = `GET ${path} HTTP/1.1\r\nHost: a\r\n\r\n`;
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  socket.pause().write(request.repeat(count ?? Math.floor(200_000 / request.length)));
  return socket;
}
