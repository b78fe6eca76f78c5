import type { Static } from 'typebox';
import type { PageConfig } from '../../src/http/schemas/common.js';
import type { DestinationView } from '../../src/http/schemas/event.js';
import type * as orders from '../../src/http/schemas/order.js';
import type * as sales from '../../src/http/schemas/sale.js';

export type { Page } from '../../src/domain/page.js';
export type Activity = Static<typeof sales.ActivityView>;
export type AdminOrder = Static<typeof orders.AdminOrder>;
export type AdminSale = Static<typeof sales.AdminSale>;
export type Config = Static<typeof PageConfig>;
export type Order = Static<typeof orders.OrderView>;
export type Payment = Static<typeof orders.PaymentView>;
export type PlannedSale = Static<typeof sales.PlannedSale>;
export type Sale = Static<typeof sales.PublicSale>;
export type WayToPay = Static<typeof orders.WayToPay>;
export type Destination = Static<typeof DestinationView>;
