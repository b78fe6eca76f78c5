import type { Client, Json } from '../../test/support/client.js';
import type { Trade } from '../../test/support/providers/stand-in.js';
import { runSql } from '../../test/support/servers.js';

/** The ledger's tables, the feed and the provider's books, for the sales of one episode. */
export interface Facts {
  sales: Json[];
  orders: Json[];
  payments: Json[];
  refunds: Json[];
  line: Json[];
  codeUses: Json[];
  events: Json[];
  trades: Trade[];
}

export type Complain = (problem: string) => void;

const NUMBERS = [
  'stock',
  'held',
  'sold',
  'seq',
  'quantity',
  'refunded_quantity',
  'unit_amount',
  'amount',
  'place',
  'ticket',
];

export async function readTable(database: string, table: string, saleIds: string[]): Promise<Json[]> {
  const column = table === 'sales' ? 'id' : 'sale_id';
  const rows = await runSql<Json>(
    database,
    `select * from doorbuster_${table} where ${column} in ('${saleIds.join("','")}')`,
  );
  for (const row of rows) for (const name of NUMBERS) if (row[name] != null) row[name] = Number(row[name]);
  return rows;
}

export async function readFeed(api: Client, after: string): Promise<{ events: Json[]; next: string }> {
  const events: Json[] = [];
  for (let next = after; ; ) {
    const { body } = await api.admin('GET', `/events?limit=1000&after=${next}`);
    if (body.items.length === 0) return { events, next };
    events.push(...body.items);
    next = body.next;
  }
}

export const isLive = ({ status }: Json) => status === 'held' || status === 'confirmed';
export const unitsOf = (orders: Json[]): number =>
  orders.reduce((sum, order) => sum + order.quantity - order.refunded_quantity, 0);
