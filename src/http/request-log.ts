import type { ServerResponse } from 'node:http';
import proxyAddress from '@fastify/proxy-addr';
import type { Logger } from 'pino';

export type RequestLog = (response: ServerResponse, route?: string) => void;

/** Undefined unless the level is `debug`. A query may hold a signature, so it is left out. */
export function requestLog(log: Logger, trustProxy?: string): RequestLog | undefined {
  if (!log.isLevelEnabled('debug')) return undefined;
  const isTrusted = trustProxy ? proxyAddress.compile(trustProxy.split(',').map((one) => one.trim())) : undefined;
  return ({ req: request, statusCode }, route = request.url?.split('?', 1)[0]) => {
    const { method, socket } = request;
    const ip = isTrusted && socket.remoteAddress ? proxyAddress(request, isTrusted) : socket.remoteAddress;
    log.debug({ method, route, ip, statusCode }, 'answered');
  };
}
