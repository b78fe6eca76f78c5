import swagger, { type StaticDocumentSpec } from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import type { FastifyInstance } from 'fastify';
import { openApiDocument } from '../contract/openapi.js';
import { prefixOf } from './pages.js';

/** The viewer's files are served from here, so it works offline. */
export async function describeApi(api: FastifyInstance, version: string, publicUrl?: string): Promise<void> {
  const document = openApiDocument(version, publicUrl);
  await api.register(swagger, { mode: 'static', specification: { document } as unknown as StaticDocumentSpec });
  await api.register(swaggerUi, {
    routePrefix: '/docs',
    indexPrefix: prefixOf(publicUrl),
    uiConfig: { layout: 'BaseLayout', deepLinking: true },
    theme: { title: 'Doorbuster API' },
  });
  const bytes = Buffer.from(JSON.stringify(document));
  api.get('/openapi.json', (_request, reply) => reply.type('application/json; charset=utf-8').send(bytes));
}
