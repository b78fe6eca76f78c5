// A small shop beside Doorbuster: it signs buyers in, hands them to the buyer's page, and ships what is confirmed.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createClient, verifyWebhook } from 'doorbuster/client';

const {
  PORT = '4000',
  SHOP_DATA = 'shop-data',
  DOORBUSTER_URL = 'http://127.0.0.1:3000',
  DOORBUSTER_ADMIN_TOKEN,
} = process.env;
const SHOP_URL = `http://127.0.0.1:${PORT}`;
const SHIPMENTS = join(SHOP_DATA, 'shipments');
const MAX_BODY_BYTES = 262_144;

const doorbuster = createClient({ url: DOORBUSTER_URL, token: DOORBUSTER_ADMIN_TOKEN });

/** Whole or not at all, even if the process dies. A real shop has a transaction for this. */
function save(path, text) {
  const draft = join(SHOP_DATA, 'draft');
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  renameSync(draft, path);
}

/** The secret is shown once, so it is kept. */
async function webhookSecret() {
  const path = join(SHOP_DATA, 'webhook-secret');
  const types = ['order.confirmed', 'order.updated', 'order.refunded'];
  if (!existsSync(path)) save(path, (await doorbuster.createWebhook({ url: `${SHOP_URL}/webhook`, types })).secret);
  return readFileSync(path, 'utf8');
}

/**
 * An event can come twice, and a replay brings old ones again. So each order has one record, which notes the last
 * event that it has taken in. Nothing is awaited between the look and the write, so two requests cannot both pass.
 */
function fulfil({ seq, data: order }) {
  const path = join(SHIPMENTS, `${order.id}.json`);
  const known = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
  // An update can be of an order in any status.
  const state = { confirmed: 'shipped', refunded: 'recalled' }[order.status];
  if (!state || seq <= (known?.seq ?? 0)) return;
  save(
    path,
    JSON.stringify({ seq, state, orderId: order.id, sku: order.sku, quantity: order.quantity, to: order.details }),
  );
  if (state !== known?.state) console.log(`${state} ${order.id}`);
}

const LOGIN_PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Example shop</title><h1>Example shop</h1>
<form method="post"><label>Your name <input name="name" required maxlength="60"></label> <button>Sign in</button></form>`;

const routes = {
  'GET /': () => ({ status: 302, headers: { location: '/login' } }),
  'GET /login': () => ({ headers: { 'content-type': 'text/html' }, body: LOGIN_PAGE }),

  async 'POST /login'({ url, body }) {
    // Without this check, any site could have a buyer's token sent to it.
    const page = URL.parse(url.searchParams.get('return_to') ?? DOORBUSTER_URL);
    if (page?.origin !== new URL(DOORBUSTER_URL).origin) return { status: 400, body: 'return_to is not our sale page' };
    // A real shop checks a password or its own session here, and uses the account's id.
    const { token } = await doorbuster.createBuyerToken({ buyerId: new URLSearchParams(body).get('name') });
    page.hash = `token=${token}`;
    return { status: 303, headers: { location: page.href } };
  },

  async 'POST /webhook'({ headers, body }) {
    const event = await verifyWebhook(secret, body, headers).catch(() => undefined);
    if (!event) return { status: 401 };
    fulfil(event);
    return { status: 204 };
  },

  'GET /shipments': () => ({ body: `${readdirSync(SHIPMENTS).length} orders\n` }),
};

async function answer(request) {
  const url = new URL(request.url, SHOP_URL);
  const route = routes[`${request.method} ${url.pathname}`];
  if (!route) return { status: 404 };
  let body = '';
  for await (const text of request.setEncoding('utf8')) {
    body += text;
    if (body.length > MAX_BODY_BYTES) return { status: 413 };
  }
  return route({ url, body, headers: request.headers });
}

mkdirSync(SHIPMENTS, { recursive: true });
const secret = await webhookSecret();

createServer(async (request, response) => {
  // Anything but a 2xx makes Doorbuster send the event again.
  const {
    status = 200,
    headers,
    body,
  } = await answer(request).catch((error) => console.error(error.message) ?? { status: 500 });
  response.writeHead(status, { 'content-type': 'text/plain', ...headers }).end(body);
}).listen(Number(PORT), '127.0.0.1', () => console.log(`The shop is open at ${SHOP_URL}`));
