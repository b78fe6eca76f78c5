import Type from 'typebox';
import { pageQuery } from '../building.js';
import { BuyerId, BuyerToken, TokenRequest } from '../schemas/common.js';
import { AdminOrder, DetailsChange, OrderPage, OrderStatus, RefundRequest } from '../schemas/order.js';
import { Confirmation, Payment, PaymentPage, PaymentStatus } from '../schemas/payment.js';
import { ExportLink, ExportOptions, ExportQuery } from '../schemas/sheets.js';
import type { SomeOperations } from './operation.js';

export const ORDER_OPERATIONS = {
  listOrdersOfSale: {
    summary: 'List the orders of a sale',
    query: Type.Object({ status: Type.Optional(OrderStatus), buyerId: Type.Optional(BuyerId), ...pageQuery('number') }),
    reply: OrderPage,
  },
  listOrdersOfBuyer: {
    summary: "List one buyer's orders, over all sales",
    query: Type.Object({ buyerId: BuyerId, ...pageQuery('timeAndUlid') }),
    reply: OrderPage,
  },
  exportOrders: { summary: 'Export the orders of a sale', query: ExportQuery, reply: 'text/csv' },
  createExportLink: {
    summary: 'Get a link to the CSV export that needs no token, for a minute',
    body: ExportOptions,
    reply: ExportLink,
  },
  getOrder: { summary: 'Read an order and its payments', reply: AdminOrder },
  editOrder: { summary: 'Set the details, or erase them with null', body: DetailsChange, reply: AdminOrder },
  cancelOrder: { summary: 'Cancel a held order', reply: AdminOrder },
  confirmOrder: {
    summary: 'Record a payment that the shop took itself',
    description: 'The payment is `applied`, or `refund_due` if it cannot confirm the order. Look before you ship.',
    body: Confirmation,
    reply: AdminOrder,
  },
  refundOrder: { summary: 'Refund a confirmed order', body: RefundRequest, reply: AdminOrder },
  listPayments: {
    summary: 'List payments',
    query: Type.Object({ status: Type.Optional(PaymentStatus), ...pageQuery('ulid') }),
    reply: PaymentPage,
  },
  markRefunded: { summary: 'Record that the shop has paid back a refund itself', reply: Payment },
  createBuyerToken: { summary: 'Issue a buyer token', body: TokenRequest, reply: BuyerToken },
} satisfies SomeOperations;
