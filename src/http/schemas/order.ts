import Type, { type Static } from 'typebox';
import { ORDER_STATUSES, type Order, totalOf } from '../../domain/order.js';
import { PAYMENT_STATUSES, type Payment } from '../../domain/payment.js';
import { BuyerId, JsonObject, Money, Nullable, Slug, Time, Ulid, viewTime } from './common.js';

export const OrderStatus = Type.Enum(ORDER_STATUSES, { type: 'string' });
export const PaymentStatus = Type.Enum(PAYMENT_STATUSES, { type: 'string' });
export const Details = Nullable(JsonObject("The buyer's answers, such as an address"));

export const OrderView = Type.Object({
  id: Ulid,
  saleId: Slug,
  sku: Nullable(Type.String()),
  title: Type.String(),
  buyerId: BuyerId,
  quantity: Type.Integer(),
  unitPrice: Money,
  total: Type.Object({ ...Money.properties, amount: Type.Integer() }),
  status: OrderStatus,
  reason: Nullable(Type.String({ description: 'Why it failed, or who cancelled it' })),
  createdAt: Time,
  expiresAt: Nullable(Time),
  confirmedAt: Nullable(Time),
  details: Details,
});

export const PaymentView = Type.Object({
  id: Ulid,
  orderId: Ulid,
  saleId: Slug,
  provider: Type.String(),
  reference: Type.String(),
  amount: OrderView.properties.total,
  status: PaymentStatus,
  reason: Nullable(Type.String({ description: 'Why the money goes back' })),
  createdAt: Time,
  managed: Type.Boolean({ description: 'False if the shop took the money itself, and so pays it back itself' }),
  refundDueAt: Nullable(Time),
  error: Nullable(Type.String({ description: 'Why the last call to the provider failed' })),
});

export const AdminOrder = Type.Object({ ...OrderView.properties, payments: Type.Array(PaymentView) });

export function viewOrder(order: Order): Static<typeof OrderView> {
  return {
    id: order.id,
    saleId: order.saleId,
    sku: order.sku,
    title: order.title,
    buyerId: order.buyerId,
    quantity: order.quantity,
    unitPrice: order.unitPrice,
    total: totalOf(order),
    status: order.status,
    reason: order.reason,
    createdAt: viewTime(order.createdAt),
    expiresAt: viewTime(order.expiresAt),
    confirmedAt: viewTime(order.confirmedAt),
    details: order.details,
  };
}

export function viewPayment(payment: Payment): Static<typeof PaymentView> {
  const { id, orderId, saleId, provider, reference, amount, status, reason, managed, error } = payment;
  const times = { createdAt: viewTime(payment.createdAt), refundDueAt: viewTime(payment.refundDueAt) };
  return { id, orderId, saleId, provider, reference, amount, status, reason, managed, error, ...times };
}

export const WayToPay = Type.Object({
  paymentId: Ulid,
  provider: Type.String(),
  type: Type.Enum(['redirect', 'qr'], {
    type: 'string',
    description: 'Send the buyer to `url`, or show it as a QR code',
  }),
  url: Type.String(),
  amount: OrderView.properties.total,
  expiresAt: Time,
});
