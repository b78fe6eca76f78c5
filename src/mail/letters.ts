import { DateTime } from 'luxon';
import type { Brand } from '../domain/brand.js';
import { type Contact, type Language, readEmail } from '../domain/email.js';
import { type Money, toDecimal } from '../domain/money.js';
import { type Order, totalOf } from '../domain/order.js';
import { CODE_MINUTES } from '../domain/sign-in.js';
import type { Letter } from './transport.js';

/** A subject, and then the paragraphs. */
type Words = [subject: string, ...paragraphs: string[]];

const shown = (money: Money) => `${toDecimal(money)} ${money.currency}`;
const itemOf = ({ title, quantity }: Order) => `${title} × ${quantity}`;

const EN = {
  code: (code: string): Words => [
    `${code} is your sign-in code`,
    `Your sign-in code is ${code}.`,
    `It works once, for ${CODE_MINUTES} minutes. Give it to nobody. If you did not ask for it, ignore this mail.`,
  ],
  served: (order: Order, deadline: string, link: string): Words => [
    `Your turn has come: ${order.title}`,
    `${itemOf(order)} is held for you until ${deadline}. After that it goes to someone else.`,
    `${order.unitPrice.amount > 0 ? 'Pay' : 'Confirm it'} here:\n${link}`,
  ],
  confirmed: (order: Order, link: string): Words => [
    `Your order is confirmed: ${order.title}`,
    [`${itemOf(order)} is yours.`, order.shipping?.name ?? [], `Total: ${shown(totalOf(order))}`].flat().join('\n'),
    `Order ${order.id}\n${link}`,
  ],
  refunded: (order: Order, amount: Money, link: string): Words => [
    `Refund: ${order.title}`,
    amount.amount > 0
      ? `${shown(amount)} has been refunded for ${order.title}. It can take some days to show in your account.`
      : `Your order for ${order.title} has been taken back, in whole or in part. No money was paid back.`,
    `Order ${order.id}\n${link}`,
  ],
  /** For money that never paid for the order. */
  returned: (order: Order, amount: Money, link: string): Words => [
    `Payment returned: ${order.title}`,
    `Your payment of ${shown(amount)} could not be used for ${order.title}, and has been refunded. It can take some days to show in your account.`,
    order.status === 'held' ? 'Your order is still held, and has yet to be paid.' : `Your order is ${order.status}.`,
    `Order ${order.id}\n${link}`,
  ],
  test: (): Words => ['A test from Doorbuster', 'Your mail server works.'],
};

const ZH: typeof EN = {
  code: (code) => [
    `${code} 是你的登录验证码`,
    `你的登录验证码是 ${code}。`,
    `${CODE_MINUTES} 分钟内有效，只能使用一次，请勿告诉他人。如非本人操作，请忽略本邮件。`,
  ],
  served: (order, deadline, link) => [
    `轮到你了：${order.title}`,
    `${itemOf(order)} 已为你保留至 ${deadline}，逾期将让给其他人。`,
    `请在此${order.unitPrice.amount > 0 ? '付款' : '确认'}：\n${link}`,
  ],
  confirmed: (order, link) => [
    `订单已确认：${order.title}`,
    [`你已购得 ${itemOf(order)}。`, order.shipping?.name ?? [], `合计：${shown(totalOf(order))}`].flat().join('\n'),
    `订单号 ${order.id}\n${link}`,
  ],
  refunded: (order, amount, link) => [
    `退款通知：${order.title}`,
    amount.amount > 0
      ? `「${order.title}」已退款 ${shown(amount)}，到账可能需要几天。`
      : `你的「${order.title}」订单已全部或部分撤回，不涉及退款。`,
    `订单号 ${order.id}\n${link}`,
  ],
  returned: (order, amount, link) => [
    `付款已退回：${order.title}`,
    `你为「${order.title}」支付的 ${shown(amount)} 无法用于该订单，已原路退回，到账可能需要几天。`,
    { held: '订单仍为你保留，尚待付款。', confirmed: '订单已确认，不受影响。' }[order.status as string] ??
      '订单已关闭。',
    `订单号 ${order.id}\n${link}`,
  ],
  test: () => ['来自 Doorbuster 的测试邮件', '你的邮件服务器工作正常。'],
};

export const WORDS: Record<Language, typeof EN> = { en: EN, zh: ZH };

export function timeIn(ms: number, { timeZone: zone }: Brand, language: Language): string {
  const time = DateTime.fromMillis(ms, { zone, locale: language });
  return `${time.toLocaleString(DateTime.DATETIME_MED)} (UTC${time.offset === 0 ? '' : time.toFormat('Z')})`;
}

/** Plain text, so that nothing in a title can become markup. */
export function letterOf(
  id: string,
  { email }: Contact,
  [subject, ...paragraphs]: Words,
  { name, contact }: Brand,
): Letter {
  const signature = [name, contact].filter(Boolean).join('\n');
  const text = `${[...paragraphs, signature].filter(Boolean).join('\n\n')}\n`;
  return { id, to: email, subject: subject.replace(/\s+/g, ' '), text, senderName: name, replyTo: readEmail(contact) };
}
