// A small shop beside Doorbuster: its own page with the widget, members only, its own checkout, and shipping.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { createClient, verifyOrder, verifyWebhook } from 'doorbuster/client';

const { PORT = '4000', SHOP_DATA = 'shop-data', DOORBUSTER_URL: url = 'http://127.0.0.1:3000' } = process.env;
const SHOP = `http://127.0.0.1:${PORT}`;
const MEMBERS = ['ada', 'bo'];
const FREIGHT = { name: 'Freight', amount: { amount: 800, currency: 'CNY' } };
const save = (name, value) =>
  writeFileSync(`${SHOP_DATA}/${name}`, JSON.stringify(value), { mode: 0o600, flush: true });

// Only the first start needs the admin token.
if (!existsSync(`${SHOP_DATA}/secrets`)) {
  const owner = createClient({ url, token: process.env.DOORBUSTER_ADMIN_TOKEN });
  const item = { id: 'teapot', title: 'Clay teapot', stock: 20, price: { amount: 990, currency: 'CNY' } };
  await owner.createSale({ ...item, requires: { member: [true] }, checkoutUrl: `${SHOP}/checkout` }, { key: 'teapot' });
  const front = await owner.createKey({ name: 'Shop front', role: 'storefront' });
  const back = await owner.createKey({ name: 'Warehouse', role: 'operator' });
  const { secret } = await owner.createWebhook({ url: `${SHOP}/webhook`, types: ['order.confirmed'] });
  mkdirSync(SHOP_DATA, { recursive: true });
  save('secrets', { front: front.token, back: back.token, webhook: secret });
}
const secrets = JSON.parse(readFileSync(`${SHOP_DATA}/secrets`, 'utf8'));
const [storefront, warehouse] = [secrets.front, secrets.back].map((token) => createClient({ url, token }));
const sessions = new Map();

const html = (value) => String(value).replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
const yuan = ({ amount }) => `¥${(amount / 100).toFixed(2)}`;
const go = (location, headers) => [303, '', { location, ...headers }];
const page = (body, status = 200) => [
  status,
  `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
  <title>Tea house</title><main style="max-width: 30rem; margin: auto; font-family: system-ui"><h1>Tea house</h1>${body}`,
];
const accountOf = ({ cookie }) => sessions.get(/shop=([\w-]+)/.exec(cookie)?.[1]);
async function signedOrder({ query, headers }) {
  const order = await verifyOrder(process.env.DOORBUSTER_JWT_SECRET, query.get('order'));
  if (order.buyerId === accountOf(headers)) return order;
  throw Object.assign(new Error('Sign in with the account that won this order.'), { name: 'SignedOrderError' });
}

const routes = {
  async 'GET /'({ headers }) {
    const name = accountOf(headers);
    const buyer =
      name && (await storefront.createBuyerToken({ buyerId: name, claims: { member: MEMBERS.includes(name) } }));
    return page(`<p>${name ? `Hello, ${html(name)}.` : 'For members only.'} <a href="/login">Change account</a></p>
      <script src="${url}/widget.js" defer></script>
      <doorbuster-sale sale="teapot" token="${buyer?.token ?? ''}" login-url="/login" no-picture></doorbuster-sale>`);
  },
  'GET /login': () =>
    page('<form method="post"><label>Your name <input name="name" required></label> <button>Enter</button>'),
  'POST /login'({ body }) {
    const id = randomUUID(); // A real shop checks a password here, and uses the account's id.
    sessions.set(id, new URLSearchParams(body).get('name').trim().slice(0, 60));
    return go('/', { 'set-cookie': `shop=${id}; HttpOnly; SameSite=Lax` });
  },
  async 'GET /checkout'(request) {
    const { title, total } = await signedOrder(request);
    return page(
      `<p>${html(title)}: ${yuan(total)}. Freight: ${yuan(FREIGHT.amount)}.<form method="post"><button>Pay</button>`,
    );
  },
  async 'POST /checkout'(request) {
    const { orderId, returnUrl } = await signedOrder(request);
    // A real shop takes the money here, and gives its cashier's id. The same reference again changes nothing.
    const order = await storefront.confirmOrder({ orderId, reference: `till-${orderId}`, charges: [FREIGHT] });
    return order.status === 'confirmed' ? go(returnUrl) : page('<p>The order is gone. We will pay you back.', 409);
  },
  // An event can come twice, or long after a refund. So the shop ships by the order as it is now, and keeps a record.
  async 'POST /webhook'({ headers, body }) {
    const { id: orderId, saleId } = (await verifyWebhook(secrets.webhook, body, headers)).data;
    if (saleId !== 'teapot') return [204];
    const { status, details, quantity, refundedQuantity } = await warehouse.editOrder({ orderId, detailsLocked: true });
    if (status !== 'confirmed' || existsSync(`${SHOP_DATA}/${orderId}`)) return [204];
    save(orderId, { units: quantity - refundedQuantity, to: details });
    console.log(`shipped ${orderId}`);
    return [204];
  },
};

async function answer(request) {
  const { pathname, searchParams: query } = new URL(request.url, SHOP);
  const [route, { headers }] = [routes[`${request.method} ${pathname}`], request];
  if (headers['transfer-encoding'] || headers['content-length'] > 262_144) return [413];
  return route ? route({ query, headers, body: await text(request) }) : [404];
}

createServer(async (request, response) => {
  // Anything but a 2xx makes Doorbuster send an event again.
  const failed = ({ name, message }) =>
    page(html(message), ['SignedOrderError', 'WebhookError'].includes(name) ? 401 : 500);
  const [status, body, headers] = await answer(request).catch(failed);
  response.writeHead(status, { 'content-type': 'text/html', 'cache-control': 'no-store', ...headers }).end(body);
}).listen(Number(PORT), '127.0.0.1', () => console.log(`The shop is open at ${SHOP}`));
