import files from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import type { PageConfig } from '../../contract/types.js';
import { pagesFolder } from '../pages.js';
import type { Router } from '../router.js';

function serve(api: FastifyInstance, prefix: string, root: string) {
  return api.register(files, {
    root,
    prefix,
    // A route for each file, so that any other path is the API's 404.
    wildcard: false,
    globIgnore: ['**/*.gz'],
    preCompressed: true,
    decorateReply: false,
    cacheControl: false,
    setHeaders(reply, path) {
      reply.headers({
        // The names of assets hold a hash of their content.
        'cache-control': /[\\/]assets[\\/][^\\/]+$/.test(path)
          ? 'public, max-age=31536000, immutable'
          : 'public, max-age=10',
        // The rest of the policy is in the pages themselves, so that it holds on a CDN too.
        'content-security-policy': "frame-ancestors 'none'",
        'x-content-type-options': 'nosniff',
      });
    },
  });
}

export async function pageRoutes(router: Router, config: PageConfig): Promise<void> {
  const { api } = router;
  router.add('getConfig', (_request, reply) => {
    reply.header('cache-control', 'public, max-age=10');
    return config;
  });
  api.get('/admin', (_request, reply) => reply.redirect('admin/'));
  await serve(api, '/', pagesFolder('shop'));
  await serve(api, '/admin/', pagesFolder('console'));
  if (config.demo) await serve(api, '/demo/', pagesFolder('demo'));
}
