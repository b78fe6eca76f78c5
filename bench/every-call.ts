import { type Client, createClient, newKey, solveChallenge } from '../src/client/index.js';
import { ADMIN_TOKEN, CNY, tokenOf } from '../test/support/client.js';
import { pngOf } from '../test/support/pictures.js';
import type { MailServer } from '../test/support/smtp.js';

/** Runs `work`, and notes its time under `name`. */
export type Timer = <Result>(name: string, work: () => Promise<Result>) => Promise<Result>;

interface Scene {
  url: string;
  smtp: MailServer;
  time: Timer;
  /** A sale whose orders are most of the ledger's. */
  bigId: string;
}

/** A client that times each call under its name, and `what` if a call is made in several ways. An export is read to its end. */
function timedClient({ url, time }: Scene, token: string, what = ''): Client {
  const calls = Object.entries(createClient({ url, token })).map(([name, call]) => {
    const run = async (args: unknown[]) => {
      const reply = await Reflect.apply(call, undefined, args);
      return name.startsWith('export') ? reply.text() : reply;
    };
    return [name, (...args: unknown[]) => time(`${name}${what && `, ${what}`}`, () => run(args))];
  });
  return Object.fromEntries(calls);
}

const newId = () => `s-${newKey()}`;
const item = (fields: object) => ({ title: 'Tea', stock: 3, price: CNY(9900), ...fields });

async function buyAndPay(scene: Scene, admin: Client, saleId: string): Promise<void> {
  const buyerId = newId();
  const buyer = timedClient(scene, tokenOf(buyerId));
  const buy = async () => ({ saleId, orderId: (await buyer.buy({ saleId })).id });
  const [paid, other, third] = [await buy(), await buy(), await buy()];
  const { orderId } = paid;
  await buyer.getStanding({ saleId });
  await buyer.listOwnOrders();
  await buyer.listOwnOrdersInSale({ saleId });
  await buyer.getOwnOrder(paid);
  await buyer.setDetails({ ...paid, details: { name: 'Bo' } });
  await buyer.setDetailsByPatch({ ...paid, details: { name: buyerId } });
  await buyer.pay(paid);
  await buyer.redeemHandOff({ code: (await buyer.createHandOff()).code });

  const lateId = newId();
  const late = timedClient(scene, tokenOf(lateId));
  await late.joinLine({ saleId });
  await late.getOwnPlace({ saleId });
  await late.listOwnPlaces();
  await late.leaveLine({ saleId });
  await late.joinLine({ saleId });
  await admin.listLine({ saleId });
  await admin.removeFromLine({ saleId, buyerId: lateId });

  await admin.editOrder({ orderId, reference: orderId });
  await admin.confirmOrder({ orderId, reference: orderId });
  await admin.confirmOrders({ reference: other.orderId, orders: [{ orderId: other.orderId }] });
  await buyer.cancelOwnOrder(third);
  await admin.cancelOrder({ orderId: (await buy()).orderId });
  const refundId = (await admin.refundOrder({ orderId })).refunds[0]?.id ?? '';
  await admin.markRefundDone({ refundId });
  await admin.retryRefund({ refundId });
  await admin.markRefunded({ paymentId: (await admin.getOrder({ orderId })).payments[0]?.id ?? '' });
  await timedClient(scene, ADMIN_TOKEN, 'by order id').searchOrders({ text: orderId });
  await timedClient(scene, ADMIN_TOKEN, 'by name').searchOrders({ text: 'nobody' });
  await admin.eraseBuyer({ buyerId });
}

async function readBooks(scene: Scene, admin: Client, saleId: string, from: string): Promise<void> {
  for (const call of [admin.listOrders, admin.listPayments, admin.listRefunds, admin.getTotals]) await call({ from });
  for (const kind of ['AllOrders', 'Payments', 'Refunds'] as const)
    for (const form of ['', 'Workbook'] as const) await admin[`export${kind}${form}`]({ from });
  await admin.exportOrders({ saleId });
  await admin.exportOrdersWorkbook({ saleId });
  await admin.createExportLink({ saleId });
  await admin.createFinanceExportLink({ kind: 'orders' });
  const by = (what: string) => timedClient(scene, ADMIN_TOKEN, what);
  for (const name of ['listOrders', 'listPayments', 'listRefunds', 'getTotals'] as const)
    await by('of a small sale')[name]({ saleId });
  await by('disputed').listPayments({ disputed: true });
  await by('due').listRefunds({ status: ['due', 'failed'] });
  await by('made at the provider').listRefunds({ source: 'provider' });
  for (const name of ['listPayments', 'listRefunds'] as const)
    await by('of a rare provider')[name]({ provider: 'stripe' });
  await by('by a rare status').listPayments({ status: 'pending', from: '2020-01-01T00:00:00Z' });
  await by('by a rare status').listOrdersOfSale({ saleId: scene.bigId, status: 'cancelled' });
  await by("the admin's").listJournal({ saleId: scene.bigId, actor: 'admin', newestFirst: true });
  for (const call of [admin.listOrdersOfSale, admin.listJournal, admin.getActivity])
    await call({ saleId: scene.bigId });
}

async function guardAndDraw(scene: Scene, admin: Client): Promise<void> {
  const buyerId = newId();
  const buyer = timedClient(scene, tokenOf(buyerId));
  const terms = { needsCode: true, needsChallenge: true, allocation: 'draw', startsAt: '2099-01-01T00:00:00Z' };
  const { id: saleId } = await admin.createSale(item(terms));
  const [code] = (await admin.addCodes({ saleId, count: 1 })).codes;
  await admin.listCodes({ saleId });
  await buyer.getPass({ saleId, code, challenge: await solveChallenge(await buyer.getChallenge({ saleId })) });
  await buyer.getDraw({ saleId });
  await admin.endSale({ saleId });
  await admin.deleteSale({ saleId });
  await admin.blockBuyers({ buyerIds: [newId()] });
  for (const call of [admin.blockBuyer, admin.getBlockedBuyer, admin.deleteBlockedBuyer, admin.createBuyerToken])
    await call({ buyerId });
  await admin.listBlockedBuyers();
  await admin.deleteKey({ id: (await admin.createKey({ name: 'Mei', role: 'viewer' })).id });
  await admin.listKeys();
}

async function tellOthers({ url, smtp }: Scene, admin: Client, since: string): Promise<void> {
  const { id } = await admin.createWebhook({ url: `${url}/nowhere` });
  await admin.replayWebhook({ id, since });
  await admin.editWebhook({ id, paused: true });
  for (const call of [admin.getWebhook, admin.rotateWebhookSecret, admin.deleteWebhook]) await call({ id });
  for (const call of [admin.listWebhooks, admin.listBrokers, admin.listEvents, admin.getMailStatus, admin.getBrand])
    await call();
  const email = `${newId()}@example.com`;
  await admin.sendSignInCode({ email });
  await admin.signIn({ email, code: await smtp.code(email) });
  await admin.sendTestMail({ email });
  await admin.editBrand({ logoUrl: (await admin.uploadPicture({ file: pngOf(800, 600) })).url });
}

/** Makes each call of the client once or more, as a user would. */
export async function makeEveryCall(scene: Scene): Promise<void> {
  const admin = timedClient(scene, ADMIN_TOKEN);
  const { now } = await admin.getTime();
  const { id: groupId } = await admin.createGroup({ id: newId(), title: 'Tea', limitPerBuyer: 9 });
  const { id: saleId } = await admin.createSale(
    item({ groupId, limitPerBuyer: 9, waitlist: true, checkoutUrl: 'https://shop.example/' }),
  );
  await buyAndPay(scene, admin, saleId);
  await readBooks(scene, admin, saleId, now);
  await guardAndDraw(scene, admin);
  await tellOthers(scene, admin, now);

  for (const call of [
    admin.getHealth,
    admin.getReadiness,
    admin.getConfig,
    admin.getMetrics,
    admin.listSales,
    admin.listAdminSales,
    admin.listGroups,
  ])
    await call();
  for (const call of [admin.getSale, admin.listChoices, admin.getAdminSale, admin.auditSale]) await call({ saleId });
  await timedClient(scene, ADMIN_TOKEN, 'by text').listAdminSales({ search: saleId });
  await admin.editSale({ saleId, title: 'More tea' });
  await admin.changeStock({ saleId, delta: 1 });
  await admin.getGroup({ groupId });
  await admin.editGroup({ groupId, title: 'Teas' });
  await admin.importSales({ file: `title,stock,price,currency,group\nCup,1,1,CNY,${groupId}` });
  await admin.editSales({ groupId, edit: { paused: true } });
  await admin.endSales({ groupId });
  await admin.eraseSale({ saleId });
}
