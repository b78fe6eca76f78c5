import type * as contract from '../../contract/types.js';
import type { OrderWithPayments } from '../../domain/commands/order-command.js';
import { type Order, totalOf } from '../../domain/order.js';
import type { Payment } from '../../domain/payment.js';
import { viewTime } from './common.js';

export function viewOrder(order: Order): contract.Order {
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

export function viewPayment(payment: Payment): contract.Payment {
  const { id, orderId, saleId, provider, reference, amount, status, reason, managed, error } = payment;
  const times = { createdAt: viewTime(payment.createdAt), refundDueAt: viewTime(payment.refundDueAt) };
  return { id, orderId, saleId, provider, reference, amount, status, reason, managed, error, ...times };
}

export function viewAdminOrder({ order, payments }: OrderWithPayments): contract.AdminOrder {
  return Object.assign(viewOrder(order), { payments: payments.map(viewPayment) });
}
