import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import type { Api } from './api.js';
import { Problem } from './schemas/common.js';

const ANY_PROBLEM = { description: 'A problem', content: { 'application/problem+json': { schema: Problem } } };

type Operation = { requestBody?: { required: boolean; content: Record<string, { schema: { required?: string[] } }> } };

/** Must come before the routes that it describes. The viewer's files are served from here, so it works offline. */
export async function describeApi(api: Api, version: string, publicUrl?: string): Promise<void> {
  await api.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Doorbuster', version, description: 'Sells a limited stock to a crowd that arrives at once.' },
      servers: publicUrl ? [{ url: publicUrl }] : [],
      tags: [{ name: 'Public' }, { name: 'Buyer' }, { name: 'Admin' }],
      components: {
        securitySchemes: {
          buyer: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT', description: 'A JWT with `sub` and `exp`' },
          admin: { type: 'http', scheme: 'bearer', description: 'DOORBUSTER_ADMIN_TOKEN' },
        },
      },
    },
    transform: ({ schema, url }) => ({
      url,
      schema: { ...schema, response: { ...(schema?.response ?? { 200: { type: 'string' } }), default: ANY_PROBLEM } },
    }),
    transformObject(document) {
      if (!('openapiObject' in document)) return document.swaggerObject;
      const paths = Object.values(document.openapiObject.paths ?? {}) as Record<string, Operation>[];
      // The plugin calls every body required, but one with no required field may be left out.
      for (const { requestBody } of paths.flatMap((path) => Object.values(path))) {
        if (requestBody)
          requestBody.required = Boolean(requestBody.content['application/json']?.schema.required?.length);
      }
      return document.openapiObject;
    },
  });
  await api.register(swaggerUi, {
    routePrefix: '/docs',
    uiConfig: { layout: 'BaseLayout', deepLinking: true },
    theme: { title: 'Doorbuster API' },
  });
  api.get('/openapi.json', { schema: { hide: true } }, async () => api.swagger());
}
