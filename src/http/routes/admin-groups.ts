import type { Engine } from '../../engine/engine.js';
import { requestKey } from '../headers.js';
import { unlessRefused } from '../problems.js';
import type { Router } from '../router.js';
import { pageById } from '../views/common.js';

export function adminGroupRoutes(router: Router, { groups, requests }: Pick<Engine, 'groups' | 'requests'>): void {
  router.add('createGroup', async (request, reply) => {
    const made = await requests.once(
      requestKey(request),
      (key) => groups.create(request.body, key),
      ([id]) => groups.get(id),
    );
    return unlessRefused(made, (group) => {
      reply.code(201).header('location', `${router.prefix}/v1/admin/groups/${group.id}`);
      return group;
    });
  });

  router.add('listGroups', async ({ query }) => pageById(await groups.list(), query));
  router.add('getGroup', ({ params }) => groups.get(params.groupId));
  router.add('editGroup', ({ params, body }) => groups.edit(params.groupId, body));
}
