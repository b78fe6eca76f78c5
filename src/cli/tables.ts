import type { AdminRefund, Order, Payment, Total } from '../client/index.js';
import { type Cell, money } from './output.js';

export const ordersTable = (orders: Order[]): Cell[][] => [
  ['ID', 'BUYER', 'QUANTITY', 'TOTAL', 'STATUS', 'CREATED'],
  ...orders.map((o) => [o.id, o.buyerId, o.quantity, money(o.total), o.status, o.createdAt]),
];

export const statusOf = ({ status, dispute }: Payment) => (dispute ? `${status}, dispute ${dispute.status}` : status);

export const paymentsTable = (payments: Payment[]): Cell[][] => [
  ['ID', 'ORDER', 'PROVIDER', 'REFERENCE', 'AMOUNT', 'STATUS', 'PAID'],
  ...payments.map((p) => [p.id, p.orderId, p.provider, p.reference, money(p.amount), statusOf(p), p.paidAt]),
];

export const refundsTable = (refunds: AdminRefund[]): Cell[][] => [
  ['ID', 'ORDER', 'PROVIDER', 'AMOUNT', 'UNITS', 'STATUS', 'CREATED', 'ADVICE'],
  ...refunds.map((r) => [r.id, r.orderId, r.provider, money(r.amount), r.quantity, r.status, r.createdAt, r.advice]),
];

export const totalsTable = (totals: Total[]): Cell[][] => [
  ['PROVIDER', 'PAYMENTS', 'PAID', 'REFUNDED', 'OWED', 'LOST IN DISPUTES', 'NET'],
  ...totals.map(({ currency, provider, payments, paid, refunded, owed, lostInDisputes, net }) => [
    provider,
    payments,
    ...[paid, refunded, owed, lostInDisputes, net].map((amount) => money({ amount, currency })),
  ]),
];
