import Type, { type Static } from 'typebox';
import { ORDER_STATUSES } from '../../domain/order.js';
import { Choice, JsonObject, Nullable, named, PageOf, Strict, Text } from '../building.js';
import { BuyerId, Money, Quantity, Slug, Time, Ulid } from './common.js';
import { Charge, Payment } from './payment.js';
import { Shipping } from './questions.js';
import { AdminRefund, Refund } from './refund.js';

export const OrderStatus = named('OrderStatus', Choice(ORDER_STATUSES));
export type OrderStatus = Static<typeof OrderStatus>;

const Details = Nullable(named('Details', JsonObject("The buyer's answers, such as an address")));

export const Order = named(
  'Order',
  Type.Object({
    id: Ulid,
    saleId: Slug,
    sku: Nullable(Type.String()),
    title: Type.String(),
    buyerId: BuyerId,
    quantity: Type.Integer(),
    unitPrice: Money,
    charges: Type.Array(Charge, { description: 'What the shop took beside the price of the units' }),
    shipping: Nullable(Shipping),
    total: Money,
    status: OrderStatus,
    reason: Nullable(
      Type.String({
        description:
          'Why it failed: an error code, or `too_many_orders`. Or else `cancelled_by_buyer` or `cancelled_by_admin`.',
      }),
    ),
    createdAt: Time,
    expiresAt: Nullable(Time),
    confirmedAt: Nullable(Time),
    details: Details,
    detailsLocked: Type.Boolean({ description: 'If so, only the shop can change the details' }),
    refundedQuantity: Type.Integer(),
    refunds: Type.Array(Refund),
    waitingToPaySince: Nullable(Time),
  }),
);
export type Order = Static<typeof Order>;
export const OrderPage = PageOf('OrderPage', Order);

const shopFields = {
  reference: Nullable(Text(255, "The shop's own id for the order")),
  metadata: named(
    'OrderMetadata',
    JsonObject('Anything the shop likes, up to 8,192 characters. An edit replaces all of it.'),
  ),
};

export const ShopOrder = named('ShopOrder', Type.Object({ ...Order.properties, ...shopFields }));
export type ShopOrder = Static<typeof ShopOrder>;
export const ShopOrderPage = PageOf('ShopOrderPage', ShopOrder);

export const FoundOrders = named(
  'FoundOrders',
  Type.Object({ items: Type.Array(ShopOrder), hasMore: Type.Boolean(), next: Nullable(Type.String()) }),
);

export const OrderEdit = named(
  'OrderEdit',
  Strict(
    Type.Partial(Type.Object({ details: Details, detailsLocked: Order.properties.detailsLocked, ...shopFields }))
      .properties,
  ),
);

export const AdminOrder = named(
  'AdminOrder',
  Type.Object({ ...ShopOrder.properties, refunds: Type.Array(AdminRefund), payments: Type.Array(Payment) }),
);
export type AdminOrder = Static<typeof AdminOrder>;
export const AdminOrders = named('AdminOrders', Type.Object({ items: Type.Array(AdminOrder) }));

export const Purchase = named(
  'Purchase',
  Strict({
    quantity: Type.Optional(Quantity),
    unitAmount: Type.Optional(
      Type.Integer({
        minimum: 0,
        description: 'The `price.amount` that the buyer saw. At any other, nothing is bought.',
      }),
    ),
  }),
);
export type Purchase = Static<typeof Purchase>;

export const DetailsChange = named('DetailsChange', Strict({ details: Details, shipping: Type.Optional(Slug) }));
