import type { FastifyInstance } from 'fastify';

/** Gives the routes of this scope their bodies as bytes, whatever the Content-Type. */
export function takeRawBodies(api: FastifyInstance): (body: unknown) => Buffer {
  api.removeAllContentTypeParsers();
  api.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, bytes, done) => done(null, bytes));
  return (body) => (Buffer.isBuffer(body) ? body : Buffer.alloc(0));
}
