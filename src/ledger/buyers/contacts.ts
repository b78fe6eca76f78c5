import { hash } from 'node:crypto';
import type { Contact } from '../../domain/email.js';
import type { Order } from '../../domain/order.js';
import { groupBy } from '../../domain/page.js';
import type { Dialect } from '../dialects/dialect.js';
import { inserting } from '../retrying.js';
import type { ContactRow, Db } from '../tables.js';

const ERASED_AT_ONCE = 1000;

type Key = Pick<ContactRow, 'sale_id' | 'id'>;

/** Where mail goes: about one new order if `orderId` is given, or else about any of the buyer's orders in the sale. */
export interface NotedContact {
  saleId: string;
  buyerId: string;
  orderId: string | undefined;
  contact: Contact;
}

const buyersKey = (saleId: string, buyerId: string): Key => ({
  sale_id: saleId,
  id: hash('sha256', buyerId, 'base64url'),
});
const nameOf = (key: Key) => `${key.sale_id} ${key.id}`;

function toRow({ saleId, buyerId, orderId, contact }: NotedContact): ContactRow {
  const details = JSON.stringify(contact);
  return orderId === undefined
    ? { ...buyersKey(saleId, buyerId), buyer_id: buyerId, details }
    : { sale_id: saleId, id: orderId, buyer_id: null, details };
}

/**
 * Buyers' email addresses. Each sale has its own, so that they end with its other personal data. An order's id grows with
 * time, so the rows of a rush are only appended: they need no read, and land on no random page of an index.
 */
export class StoredContacts {
  constructor(private readonly dialect: Dialect) {}

  async of(orders: Pick<Order, 'id' | 'saleId' | 'buyerId'>[]): Promise<(Contact | undefined)[]> {
    const keys = orders.map(({ id, saleId, buyerId }) => [{ sale_id: saleId, id }, buyersKey(saleId, buyerId)]);
    const found = await this.#read(this.dialect.db, keys.flat());
    return keys.map((own) => {
      const details = own.map((key) => found.get(nameOf(key))).find(Boolean);
      return details && JSON.parse(details);
    });
  }

  put(all: NotedContact[]): Promise<void> {
    const { dialect } = this;
    const rows = all.map(toRow);
    const ofOrders = rows.filter((row) => row.buyer_id === null);
    const ofBuyers = [
      ...new Map(rows.filter((row) => row.buyer_id !== null).map((row) => [nameOf(row), row])).values(),
    ];
    return inserting(dialect, async (tx) => {
      const known = await this.#read(tx, ofBuyers);
      const changed = ofBuyers.filter((row) => row.details !== known.get(nameOf(row)));
      await this.#remove(
        tx,
        changed.filter((row) => known.has(nameOf(row))),
      );
      const added = ofOrders.concat(changed);
      if (added.length > 0) await dialect.send(tx, [dialect.insert('doorbuster_contacts', added)]);
    });
  }

  eraseOfOrders(orders: Pick<Order, 'id' | 'saleId'>[]): Promise<void> {
    return this.#remove(
      this.dialect.db,
      orders.map(({ id, saleId }) => ({ sale_id: saleId, id })),
    );
  }

  /** Removes some of a sale's, or some of a buyer's that are not an order's. False if there were none. */
  async eraseSome(column: 'sale_id' | 'buyer_id', value: string): Promise<boolean> {
    const { db } = this.dialect;
    const keys = await db
      .selectFrom('doorbuster_contacts')
      .select(['sale_id', 'id'])
      .where(column, '=', value)
      .limit(ERASED_AT_ONCE)
      .execute();
    await this.#remove(db, keys);
    return keys.length > 0;
  }

  async #read(db: Db, keys: Key[]): Promise<Map<string, string>> {
    if (keys.length === 0) return new Map();
    const columns = { sale_id: keys.map((key) => key.sale_id), id: keys.map(({ id }) => id) };
    const { rows } = await this.dialect.selectByKey<ContactRow>('doorbuster_contacts', 'primary', columns).execute(db);
    return new Map(rows.map((row) => [nameOf(row), row.details]));
  }

  async #remove(db: Db, keys: Key[]): Promise<void> {
    for (const [saleId, ofSale] of groupBy(keys, (key) => key.sale_id)) {
      const ids = ofSale.map(({ id }) => id);
      await db
        .deleteFrom('doorbuster_contacts')
        .where('sale_id', '=', saleId)
        .where(this.dialect.oneOf('id', ids))
        .execute();
    }
  }
}
