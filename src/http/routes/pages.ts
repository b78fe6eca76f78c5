import type { PageConfig } from '../../contract/types.js';
import type { Router } from '../router.js';

export function pageRoutes(router: Router, config: PageConfig): void {
  const { api } = router;
  router.add('getConfig', (_request, reply) => {
    reply.header('cache-control', 'public, max-age=10');
    return config;
  });
  api.get('/admin', (_request, reply) => reply.redirect('admin/'));
}
