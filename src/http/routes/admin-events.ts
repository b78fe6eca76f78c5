import Type from 'typebox';
import { FEED_START } from '../../domain/event.js';
import { pageOf } from '../../domain/page.js';
import type { Events, Kind, Standing } from '../../events/events.js';
import type { Api } from '../api.js';
import { unlessRefused } from '../problems.js';
import { Nullable, PageOf, pageQuery, Slug, Strict, Text } from '../schemas/common.js';
import { DestinationView, Event, EventId, EventType, viewDestination, viewEvent } from '../schemas/event.js';
import { ADMIN } from './admin-sales.js';

const url = Text(2000, 'Where each event is posted');
const types = Type.Optional(
  Nullable(Type.Array(EventType, { minItems: 1, uniqueItems: true, description: 'Null for all' })),
);
const paused = Type.Optional(Type.Boolean({ description: 'False also revives one that was disabled' }));
const one = { ...ADMIN, params: Type.Object({ id: Slug }), response: { 200: DestinationView } };
const WithSecret = Type.Object({
  ...DestinationView.properties,
  secret: Type.String({ description: 'Shown only here' }),
});
const withSecret = (webhook: Standing) => ({ ...viewDestination(webhook), secret: webhook.secret });

/** What webhooks and brokers have in common. */
function destinationRoutes(api: Api, events: Events, kind: Kind): void {
  const path = `/v1/admin/${kind}s`;
  const querystring = Type.Object({ limit: pageQuery('ulid').limit, after: Type.Optional(Slug) });
  api.get(
    path,
    { schema: { ...ADMIN, summary: `List ${kind}s`, querystring, response: { 200: PageOf(DestinationView) } } },
    async ({ query }) => {
      const later = (await events.list(kind)).filter(({ id }) => id > (query.after ?? ''));
      return pageOf(later, query.limit, viewDestination, ({ id }) => id);
    },
  );

  api.get(`${path}/:id`, { schema: { ...one, summary: `Read a ${kind}` } }, async ({ params }) =>
    unlessRefused(await events.get(kind, params.id), viewDestination),
  );

  const body = kind === 'webhook' ? Strict({ url: Type.Optional(url), types, paused }) : Strict({ types, paused });
  api.patch(`${path}/:id`, { schema: { ...one, summary: `Edit, pause or resume a ${kind}`, body } }, async (request) =>
    unlessRefused(await events.edit(kind, request.params.id, request.body), viewDestination),
  );

  api.post(
    `${path}/:id/replay`,
    { schema: { ...one, summary: 'Send an event, and all after it, again', body: Strict({ from: EventId }) } },
    async (request) => unlessRefused(await events.replay(kind, request.params.id, request.body.from), viewDestination),
  );

  api.delete(
    `${path}/:id`,
    { schema: { ...one, summary: `Forget a ${kind}`, response: { 204: Type.Null() } } },
    async ({ params }, reply) => (await events.remove(kind, params.id)) ?? reply.code(204).send(),
  );
}

export function adminEventRoutes(api: Api, events: Events): void {
  api.get(
    '/v1/admin/events',
    {
      schema: {
        ...ADMIN,
        summary: 'Read the events of all sales, in one order',
        querystring: Type.Object({ limit: pageQuery('ulid').limit, after: Type.Optional(EventId) }),
        response: { 200: Type.Object({ items: Type.Array(Event), next: EventId }) },
      },
    },
    async ({ query }) =>
      unlessRefused(await events.read(query.after ?? FEED_START, query.limit), ({ items, next }) => ({
        items: items.map(viewEvent),
        next,
      })),
  );

  api.post(
    '/v1/admin/webhooks',
    { schema: { ...ADMIN, summary: 'Add a webhook', body: Strict({ url, types }), response: { 201: WithSecret } } },
    async ({ body }, reply) =>
      unlessRefused(await events.addWebhook(body.url, body.types ?? null), (webhook) => {
        reply.code(201).header('location', `/v1/admin/webhooks/${webhook.id}`);
        return withSecret(webhook);
      }),
  );

  api.post(
    '/v1/admin/webhooks/:id/rotate-secret',
    {
      schema: {
        ...one,
        summary: 'Make a new secret. The old one signs too for a day.',
        body: Strict({}),
        response: { 200: WithSecret },
      },
    },
    async ({ params }) => unlessRefused(await events.rotateSecret(params.id), withSecret),
  );

  destinationRoutes(api, events, 'webhook');
  destinationRoutes(api, events, 'broker');
}
