import Type from 'typebox';
import { pageQuery, Text } from '../building.js';
import { BuyerId, BuyerToken, Slug, TokenRequest } from '../schemas/common.js';
import { AdminOrder, AdminOrders, FoundOrders, OrderEdit, OrderStatus, ShopOrderPage } from '../schemas/order.js';
import { Confirmation, Payment, SharedConfirmation } from '../schemas/payment.js';
import { AdminRefund, RefundDone, RefundRequest } from '../schemas/refund.js';
import { ExportLink, ExportOptions, exportQuery, XLSX } from '../schemas/sheets.js';
import { KEYED, type SomeOperations } from './operation.js';

const ExportQuery = Type.Object({ ...exportQuery, status: Type.Optional(OrderStatus) });

export const ORDER_OPERATIONS = {
  listOrdersOfSale: {
    summary: 'List the orders of a sale',
    query: Type.Object({ status: Type.Optional(OrderStatus), buyerId: Type.Optional(BuyerId), ...pageQuery('number') }),
    reply: ShopOrderPage,
  },
  exportOrders: { summary: 'Export the orders of a sale as CSV', query: ExportQuery, reply: 'text/csv' },
  exportOrdersWorkbook: { summary: 'Export the orders of a sale as a workbook', query: ExportQuery, reply: XLSX },
  searchOrders: {
    summary: "Find orders by their id or reference, a payment's reference, or a buyer's id, name, phone or email",
    description:
      'One call reads the details of 20,000 orders, newest first. While `next` is not null, send it as `after` for older ones. `hasMore` says that over 100 match.',
    query: Type.Object({
      text: Text(300),
      saleId: Type.Optional(Slug),
      status: Type.Optional(OrderStatus),
      after: pageQuery('timeAndUlid').after,
    }),
    reply: FoundOrders,
  },
  createExportLink: {
    summary: 'Get a link to the export that needs no token, for a minute',
    body: ExportOptions,
    reply: ExportLink,
  },
  getOrder: { summary: 'Read an order and its payments', reply: AdminOrder },
  editOrder: {
    summary: "Set the shop's reference and metadata, or set, lock or erase the details",
    body: OrderEdit,
    reply: AdminOrder,
  },
  cancelOrder: { summary: 'Cancel a held order', reply: AdminOrder },
  confirmOrder: {
    summary: 'Record a payment that the shop took itself',
    description: 'The payment is `applied`, or `refund_due` if it cannot confirm the order. Look before you ship.',
    body: Confirmation,
    reply: AdminOrder,
  },
  confirmOrders: {
    summary: 'Record one payment that the shop took for several orders',
    description: 'Each order gets its share as a payment, `applied` or `refund_due`. Look at each before you ship.',
    body: SharedConfirmation,
    reply: AdminOrders,
  },
  refundOrder: {
    summary: 'Give back units of a confirmed order, money, or both',
    description:
      'With neither `quantity` nor `amount`, all that is left. `source: provider` records money that has gone back there already.',
    headers: KEYED,
    body: RefundRequest,
    reply: AdminOrder,
  },
  markRefundDone: {
    summary: 'Record that the shop has paid back a refund itself',
    body: RefundDone,
    reply: AdminRefund,
  },
  retryRefund: { summary: 'Send a failed refund again', reply: AdminRefund },
  markRefunded: { summary: 'Record that the shop has itself paid back all that is owed of a payment', reply: Payment },
  createBuyerToken: { summary: 'Issue a buyer token', body: TokenRequest, reply: BuyerToken },
} satisfies SomeOperations;
