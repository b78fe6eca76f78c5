import Type, { type Static } from 'typebox';
import { REFUND_REASONS } from '../../domain/payment.js';
import { REFUND_SOURCES, REFUND_STATUSES } from '../../domain/refund.js';
import { MAX_STOCK } from '../../domain/sale.js';
import { Choice, Nullable, named, PageOf, Strict } from '../building.js';
import { Money, Slug, Time, Ulid } from './common.js';

export const RefundStatus = named('RefundStatus', Choice(REFUND_STATUSES, 'The money of a `failed` one is still owed'));
export const RefundSource = named('RefundSource', Choice(REFUND_SOURCES, 'Where it was asked for'));

export const Refund = named(
  'Refund',
  Type.Object({
    id: Ulid,
    amount: Money,
    quantity: Type.Integer({ description: 'The units that the order gave up with it' }),
    status: RefundStatus,
    reason: named('RefundReason', Choice(REFUND_REASONS)),
    source: RefundSource,
  }),
);
export type Refund = Static<typeof Refund>;

export const AdminRefund = named(
  'AdminRefund',
  Type.Object({
    ...Refund.properties,
    orderId: Ulid,
    saleId: Slug,
    paymentId: Nullable(Ulid),
    provider: Nullable(Type.String()),
    reference: Nullable(Type.String({ description: "The provider's own name for it" })),
    managed: Type.Boolean({ description: 'False if the shop pays it back itself' }),
    createdAt: Time,
    doneAt: Nullable(Time),
    error: Nullable(Type.String()),
    advice: Nullable(Type.String({ description: 'What an operator should do about it' })),
    canRetry: Type.Boolean(),
  }),
);
export type AdminRefund = Static<typeof AdminRefund>;
export const RefundPage = PageOf('RefundPage', AdminRefund);

export const RefundRequest = named(
  'RefundRequest',
  Strict({
    quantity: Type.Optional(
      Type.Integer({
        minimum: 1,
        maximum: MAX_STOCK,
        description: 'Units to give up. Their price goes back, unless `amount` is given.',
      }),
    ),
    amount: Type.Optional(Money),
    restock: Type.Optional(
      Type.Boolean({ description: 'False takes the units out of the stock. The default is true.' }),
    ),
    source: Type.Optional(RefundSource),
  }),
);

export const RefundDone = named(
  'RefundDone',
  Strict({ force: Type.Optional(Type.Boolean({ description: 'Needed while the provider may still pay it too' })) }),
);
