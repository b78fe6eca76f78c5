import Type from 'typebox';
import { pageOf } from '../../domain/page.js';
import type { Engine } from '../../engine/engine.js';
import type { Api } from '../api.js';
import { unlessRefused } from '../problems.js';
import { PageOf, pageQuery, Slug, Strict, viewPage } from '../schemas/common.js';
import { GroupView, LineStatus, PlaceView, viewPlace } from '../schemas/drops.js';
import { ADMIN, SaleParams } from './admin-sales.js';

const { id, title, limitPerBuyer } = Type.Partial(GroupView).properties;

export function adminDropRoutes(api: Api, { groups, lines }: Pick<Engine, 'groups' | 'lines'>): void {
  const one = { ...ADMIN, params: Type.Object({ groupId: Slug }), response: { 200: GroupView } };
  const draft = Strict({ id, title: GroupView.properties.title, limitPerBuyer });

  api.post(
    '/v1/admin/groups',
    { schema: { ...ADMIN, summary: 'Create a group', body: draft, response: { 201: GroupView } } },
    async ({ body }, reply) =>
      unlessRefused(await groups.create(body), (group) => {
        reply.code(201).header('location', `/v1/admin/groups/${group.id}`);
        return group;
      }),
  );

  const querystring = Type.Object({ limit: pageQuery('ulid').limit, after: Type.Optional(Slug) });
  api.get(
    '/v1/admin/groups',
    { schema: { ...ADMIN, summary: 'List groups, by id', querystring, response: { 200: PageOf(GroupView) } } },
    async ({ query }) =>
      pageOf(
        (await groups.list()).filter((group) => group.id > (query.after ?? '')),
        query.limit,
        (group) => group,
        (group) => group.id,
      ),
  );

  api.get('/v1/admin/groups/:groupId', { schema: { ...one, summary: 'Read a group' } }, ({ params }) =>
    groups.get(params.groupId),
  );

  api.patch(
    '/v1/admin/groups/:groupId',
    { schema: { ...one, summary: 'Edit a group. Existing orders stand.', body: Strict({ title, limitPerBuyer }) } },
    ({ params, body }) => groups.edit(params.groupId, body),
  );

  api.get(
    '/v1/admin/sales/:saleId/line',
    {
      schema: {
        ...ADMIN,
        summary: 'List the line of a sale, in order',
        params: SaleParams,
        querystring: Type.Object({ status: Type.Optional(LineStatus), ...pageQuery('number') }),
        response: { 200: PageOf(PlaceView) },
      },
    },
    async ({ params, query }) =>
      unlessRefused(await lines.list(params.saleId, query), (page) => viewPage(page, viewPlace)),
  );
}
