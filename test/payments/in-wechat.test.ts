import { expect, it, vi } from 'vitest';
import { inAnHour, type Json, signToken, tokenOf, verdict } from '../support/client.js';
import { useShop } from '../support/in-process.js';
import { IN_WECHAT, reaches } from '../support/paying.js';
import { envOf, PUBLIC_URL, settingsFrom, useStandIns } from '../support/providers/all.js';
import { MINI_PROGRAM } from '../support/providers/wechat.js';

const { alipay, wechat } = useStandIns();
const shop = useShop(() => ({
  payments: settingsFrom({ ...envOf([alipay, wechat]), DOORBUSTER_WECHAT_MINI_PROGRAM_APP_ID: MINI_PROGRAM }),
  publicUrl: PUBLIC_URL,
}));
const inWeChat = { 'user-agent': IN_WECHAT };
const known = {
  ...inWeChat,
  authorization: `Bearer ${signToken({ sub: 'ada', exp: inAnHour(), openid: 'oUpF8-x_1' })}`,
};
const hold = async () => shop().win(await shop().createSale(), 'ada');

async function waysOf({ saleId }: Json, headers: Record<string, string>) {
  const { body } = await shop().as('ada', 'GET', `/v1/sales/${saleId}/standing`, undefined, headers);
  return [body.payWith, body.payElsewhereWith];
}

it.each([
  ['its browser', {}, wechat.env.DOORBUSTER_WECHAT_APP_ID],
  ['a mini program', { referer: `https://servicewechat.com/${MINI_PROGRAM}/1/page-frame.html` }, MINI_PROGRAM],
])('takes a payment in %s', async (_, from, appId) => {
  const order = await hold();
  const headers = { ...known, ...from };
  expect(await waysOf(order, headers)).toEqual([['wechat'], ['alipay']]);
  const { body } = await shop().checkout(order, {}, headers);
  expect(body).toMatchObject({ provider: 'wechat', type: 'jsapi', params: { appId } });
  expect((await shop().checkout(order, {}, headers)).body).toEqual(body);
  await shop().notify('wechat', wechat.notice(wechat.payWithParams(body.params)));
  await reaches(shop(), order, 'confirmed: applied');
});

it('says that a buyer with no openid needs another browser', async () => {
  const order = await hold();
  expect([await waysOf(order, inWeChat), await waysOf(order, {})]).toEqual([
    [[], ['alipay', 'wechat']],
    [['alipay', 'wechat'], []],
  ]);
  const { body } = await shop().checkout(order, { provider: 'wechat' }, inWeChat);
  expect(body).toMatchObject({ code: 'cannot_be_paid', reason: 'needs_browser' });
});

it('carries a sign-in in a code that hides the token, and soon stops working', async ({ onTestFinished }) => {
  const token = tokenOf('ada');
  const { code } = (await shop().send('POST', '/v1/hand-offs', {}, { authorization: `Bearer ${token}` })).body;
  const redeem = (text: string) => shop().send('POST', '/v1/hand-offs/redeem', { code: text });
  expect([(await redeem(code)).body, code.includes(token.split('.')[1])]).toEqual([{ token }, false]);
  expect([await redeem(code.slice(0, -4)), await redeem(token)].map(verdict)).toEqual([
    '401 unauthorized',
    '401 unauthorized',
  ]);
  vi.setSystemTime(Date.now() + 122_000);
  onTestFinished(() => void vi.useRealTimers());
  expect(verdict(await redeem(code))).toBe('401 unauthorized');
});
