import { Webhook } from 'standardwebhooks';
import { describe, expect, expectTypeOf, it, onTestFinished } from 'vitest';
import {
  allOf,
  type ClientOptions,
  checkDraw,
  createClient,
  type DoorbusterError,
  type Event,
  fetchTransport,
  type Order,
  ServerClock,
  type Transport,
  type TransportRequest,
  verifyWebhook,
} from '../../src/client/index.js';
import { ADMIN_TOKEN, CNY, times, tokenOf } from '../support/client.js';
import { useShop } from '../support/in-process.js';
import { until } from '../support/wait.js';
import { type Incoming, startWebServer } from '../support/web-server.js';

const shop = useShop();
const connect = (options: Partial<ClientOptions> = {}) =>
  createClient({ url: shop().url, token: ADMIN_TOKEN, ...options });
const failureOf = (call: Promise<unknown>) =>
  call.then(
    () => expect.unreachable(),
    (error: DoorbusterError) => error,
  );

/** Answers with these, and then lets requests through. `lost` reaches the server and gives no reply. */
function after(...answers: (Response | 'lost')[]) {
  const sent: (TransportRequest & { at: number })[] = [];
  const transport: Transport = async (request) => {
    const answer = answers[sent.push({ ...request, at: performance.now() }) - 1];
    if (answer instanceof Response) return answer;
    const response = await fetchTransport(request);
    if (answer === 'lost') throw new Error('The connection was cut');
    return response;
  };
  return { sent, transport };
}

const problem = (status: number, code: string, more: object = {}) =>
  Response.json({ code, detail: code, ...more }, { status });

describe('a write', () => {
  it('acts once, whichever it is, when its reply is lost', async () => {
    const lossy = (token = ADMIN_TOKEN) => connect({ token, transport: after('lost').transport });
    const ada = () => lossy(tokenOf('ada'));
    const group = await lossy().createGroup({ title: 'Lossy', limitPerBuyer: 9 });
    const { id: saleId } = await lossy().createSale({
      title: 'Lossy',
      stock: 1,
      price: CNY(5),
      limitPerBuyer: 9,
      groupId: group.id,
    });
    await lossy().changeStock({ saleId, delta: 2 });
    const { id: orderId } = await ada().buy({ saleId, quantity: 2 });
    await ada().setDetails({ saleId, orderId, details: { name: 'Ada' } });
    await lossy().confirmOrder({ orderId, reference: 'r1' });
    await lossy().refundOrder({ orderId, restock: false });
    await lossy().importSales({ file: 'title,stock,price\nLossy,1,1\n', currency: 'CNY' });
    const webhook = await lossy().createWebhook({ url: 'http://127.0.0.1:9/' });
    await lossy().deleteWebhook({ id: webhook.id });

    const journal = await allOf(connect().listJournal, { saleId });
    expect(journal.map(({ type }) => type).join(' ')).toBe(
      'sale.created sale.stock_changed order.held order.updated order.confirmed order.refunded sale.stock_changed refund.due payment.refund_due',
    );
    const lists = await Promise.all(['/sales', '/groups', '/webhooks'].map((path) => shop().all(path)));
    expect(lists.map((list) => list.length)).toEqual([2, 1, 0]);
    expect((await failureOf(connect().deleteWebhook({ id: webhook.id }))).code).toBe('not_found');
  });

  it("keeps its key through Retry-After, a proxy's error page and a 202", async () => {
    const saleId = await shop().createSale();
    const { sent, transport } = after(
      new Response('slow down', { status: 429, headers: { 'retry-after': '1' } }),
      new Response('<h1>Bad Gateway</h1>', { status: 502 }),
      Response.json({ status: 'queued' }, { status: 202 }),
    );
    const codes: string[] = [];
    const onRetry = ({ code }: DoorbusterError) => codes.push(code);
    const order = await connect({ transport }).buy({ saleId }, { token: tokenOf('ada'), onRetry });
    expect([order.status, codes]).toEqual(['held', ['rate_limited', 'no_answer', 'still_queued']]);
    expect(new Set(sent.map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
    expect((sent[1]?.at ?? 0) - (sent[0]?.at ?? 0)).toBeGreaterThanOrEqual(1000);
  });

  it('says whether it may have taken effect, and gives the key that finds out', async () => {
    const saleId = await shop().createSale({ stock: 1 });
    const buy = (options: object, ...answers: Parameters<typeof after>) =>
      connect({ token: tokenOf('ada'), transport: after(...answers).transport }).buy({ saleId }, options);
    const lost = await failureOf(buy({}, 'lost', problem(401, 'unauthorized')));
    expect(lost).toMatchObject({ code: 'unauthorized', isUndecided: true });
    expect((await buy({ key: lost.key })).status).toBe('held');
    expect(await failureOf(buy({}, 'lost'))).toMatchObject({ code: 'limit_reached', status: 409, isUndecided: false });
    expect(await failureOf(buy({ patienceMs: 0 }, 'lost'))).toMatchObject({ code: 'no_answer', isUndecided: true });
    expect(await failureOf(buy({}, new Response('<h1>Wi-Fi</h1>')))).toMatchObject({
      code: 'bad_answer',
      isUndecided: true,
    });
    const later = new Response('', {
      status: 429,
      headers: { 'retry-after': new Date(Date.now() + 3_600_000).toUTCString() },
    });
    expect((await failureOf(buy({}, later))).retryAfterMs).toBeGreaterThan(3_000_000);
    expect((await failureOf(buy({}, problem(503, 'unavailable', { reason: 'provider_failed' })))).reason).toBe(
      'provider_failed',
    );
  });

  it('stops when it is aborted, in a pause or in a request, and gives up on a server that hangs', async () => {
    const hanging = await startWebServer(() => new Promise(() => {}));
    onTestFinished(async () => void (await hanging.close()));
    const { sent, transport } = after(new Response('', { status: 429, headers: { 'retry-after': '20' } }));
    const pausing = await failureOf(
      connect({ transport }).createGroup({ title: 'T' }, { signal: AbortSignal.timeout(100) }),
    );
    expect([pausing.code, pausing.isUndecided, sent.length]).toEqual(['aborted', false, 1]);
    const client = connect({ url: hanging.url, patienceMs: 0 });
    const waiting = await failureOf(client.createGroup({ title: 'T' }, { signal: AbortSignal.timeout(100) }));
    expect([waiting.code, waiting.isUndecided]).toEqual(['aborted', true]);
    expect((await failureOf(client.getTime({}, { timeoutMs: 100 }))).code).toBe('no_answer');
  });
});

it('keeps ids and filters as text, and the token from public calls and from messages', async () => {
  const { sent, transport } = after();
  const client = connect({ transport });
  const buyerId = 'a&status=held #张+';
  await shop().win(await shop().createSale({ sku: 'a b' }), buyerId);
  expect((await client.listOrders({ buyerId })).items).toMatchObject([{ buyerId }]);
  expect((await client.listSales({ sku: ['a b', 'c'], groupId: undefined })).items).toHaveLength(1);
  expect(sent.map(({ headers }) => 'authorization' in headers)).toEqual([true, false]);
  for (const saleId of ['..', '', '../groups'])
    expect((await failureOf(client.getAdminSale({ saleId }))).code).toBe('not_found');
  expect((await failureOf(client.listGroups({}, { token: 'sec\nret', patienceMs: 0 }))).message).not.toContain('sec');
});

it("names a caller's mistake at once, and a redirect", async () => {
  const elsewhere = await startWebServer(() => ({ status: 308, headers: { location: shop().url } }));
  onTestFinished(async () => void (await elsewhere.close()));
  const mistakes = {
    'key goes in a header': connect().buy({ saleId: 'a' }, { key: '订单-1' }),
    'url must start with http': createClient({ url: '127.0.0.1:9' }).getTime(),
    'orderId must be given': connect().getOrder({ id: 'a' } as never),
    'was a redirect': createClient({ url: elsewhere.url }).getTime(),
  };
  await Promise.all(Object.entries(mistakes).map(([text, call]) => expect(call).rejects.toThrow(text)));
});

it('pages through lists and the feed, and gives files and mistakes', async () => {
  const client = connect();
  const saleId = await shop().createSale();
  await Promise.all(times(5, (i) => shop().win(saleId, `b${i}`)));
  expect(await allOf(client.listOrdersOfSale, { saleId, limit: 2 })).toEqual(
    await shop().all(`/sales/${saleId}/orders`),
  );
  expect((await allOf(client.listEvents, { limit: 3 })).filter((event) => event.saleId === saleId)).toHaveLength(6);
  expect((await (await client.exportOrders({ saleId })).text()).trim().split('\n')).toHaveLength(6);
  expect(await client.getMetrics()).toContain('doorbuster_sale_units');
  const { errors } = await failureOf(client.importSales({ file: new Blob(['title,stock,price,currency\nT,x,1,CNY']) }));
  expect(errors).toMatchObject([{ row: 2, column: 'stock' }]);
});

it('has the types of the contract', () => {
  const client = connect();
  expectTypeOf(client.buy).returns.resolves.toEqualTypeOf<Order>();
  expectTypeOf<Order['expiresAt']>().toEqualTypeOf<string | null>();
  expectTypeOf<(Event & { type: 'order.confirmed' })['data']['quantity']>().toEqualTypeOf<number>();
  expectTypeOf<{ quantity: number }>().not.toExtend<Parameters<typeof client.buy>[0]>();
  expect(Object.keys(client)).toContain('getStanding');
});

it("keeps the server's time by the quickest trip, and notices a sleep", async () => {
  let [elapsed, server, trip] = [0, 5000, 0];
  const getTime = async () => {
    elapsed += trip;
    server += trip;
    // All of the delay is on the way there.
    return { epochMs: server, now: '' };
  };
  const clock = new ServerClock({ getTime }, () => elapsed);
  const errors: number[] = [];
  for (const [tripMs = 0, sleptMs = 0] of [[400], [20], [400], [100, 60_000]]) {
    trip = tripMs;
    server += sleptMs;
    await clock.sync();
    errors.push(clock.now() - server);
  }
  expect(errors).toEqual([200, 10, 10, 50]);
});

it('checks a draw, and finds one that was tampered with', async () => {
  const saleId = await shop().createSale({ stock: 1, allocation: 'draw', startsAt: new Date(Date.now() + 3_600_000) });
  for (let i = 0; i < 9; i++) await shop().line('POST', saleId, `b${i}`);
  const { commitment, ...before } = await checkDraw(connect(), saleId);
  expect(before).toMatchObject({ ok: false, seed: null });
  await shop().admin('PATCH', `/sales/${saleId}`, { startsAt: new Date() });
  await until(async () => (await shop().sale(saleId)).held === 1);
  const draw = await connect().getDraw({ saleId });
  expect(await checkDraw(connect(), saleId, { commitment, ticket: draw.items[3]?.ticket })).toMatchObject({
    ok: true,
    position: 4,
  });
  const items = draw.items.toReversed().map((entry, i) => ({ ...entry, position: i + 1 }));
  expect((await checkDraw({ getDraw: async () => ({ ...draw, items }) }, saleId)).problems).toEqual([
    'Position 1 is not what the seed gives.',
  ]);
});

describe('checking a webhook', () => {
  it('takes what the server sends, by either secret after a rotation', async () => {
    const received: Incoming[] = [];
    const receiver = await startWebServer((request) => (received.push(request) > 0 ? { status: 200 } : undefined));
    onTestFinished(async () => void (await receiver.close()));
    const first = await connect().createWebhook({ url: receiver.url, types: ['sale.created'] });
    const second = await connect().rotateWebhookSecret({ id: first.id });
    const saleId = await shop().createSale({ title: '龙井' });
    await until(() => received.length > 0);
    const [{ body, headers }] = received as [Incoming];
    expect(await verifyWebhook(first.secret, body, headers)).toMatchObject({ saleId, data: { title: '龙井' } });
    expect(
      (await verifyWebhook(second.secret, Buffer.from(body), new Headers(headers as Record<string, string>))).saleId,
    ).toBe(saleId);
  });

  it("agrees with the standard's own library, and refuses what is forged or old", async () => {
    const secretOf = (byte: number) => `whsec_${Buffer.alloc(24, byte).toString('base64')}`;
    const signed = (ageSeconds: number) => {
      const at = new Date(Date.now() - ageSeconds * 1000);
      const signature = new Webhook(secretOf(1)).sign('e1', at, '{"id":"e1"}');
      return {
        'Webhook-Id': 'e1',
        'Webhook-Timestamp': String(Math.floor(at.getTime() / 1000)),
        'Webhook-Signature': signature,
      };
    };
    expect(await verifyWebhook(secretOf(1), '{"id":"e1"}', signed(0))).toEqual({ id: 'e1' });
    await expect(verifyWebhook(secretOf(2), '{"id":"e1"}', signed(0))).rejects.toThrow('signature is wrong');
    await expect(verifyWebhook(secretOf(1), '{"id":"e2"}', signed(0))).rejects.toThrow('signature is wrong');
    await expect(
      verifyWebhook(secretOf(1), '{"id":"e1"}', { ...signed(0), 'Webhook-Signature': 'v1,!' }),
    ).rejects.toThrow('signature is wrong');
    for (const age of [400, -400])
      await expect(verifyWebhook(secretOf(1), '{"id":"e1"}', signed(age))).rejects.toThrow('five minutes');
    await expect(verifyWebhook(secretOf(1), '{}', {})).rejects.toThrow('is missing');
  });
});
