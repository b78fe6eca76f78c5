import { setImmediate as nextTurn } from 'node:timers/promises';
import { type RawBuilder, sql } from 'kysely';
import type { MoneyFilter, OrderFilter, PaymentFilter, Period, RefundFilter, Total } from '../domain/finance.js';
import type { Order } from '../domain/order.js';
import { type Page, type PageQuery, pageOf } from '../domain/page.js';
import type { Payment } from '../domain/payment.js';
import type { Refund } from '../domain/refund.js';
import type { Dialect } from './dialects/dialect.js';
import { FEW_ROWS, isRareStatus, selectOrders, toOrder, unindexed } from './orders/order-rows.js';
import { ordersNoting } from './orders/references.js';
import { referenceKey, selectByReference, selectPaymentsOf, toPayment } from './payments/payment-rows.js';
import { fillInRefunds, toRefund } from './payments/refund-rows.js';
import type { OrderRow, PaymentRow, RefundRow } from './tables.js';

type Sql = RawBuilder<unknown>;

/** Each table's time, by which it has an index named after it. */
const TIMES = { orders: 'created_at', payments: 'dated_at', refunds: 'created_at' } as const;
type Kind = keyof typeof TIMES;

/** Totals are added up in parts of this many rows, because SQLite blocks other requests during each. */
const ROWS_A_SUM = 10_000;
const NO_TOTAL = { payments: 0, paid: 0, refunds: 0, refunded: 0, owed: 0, lostInDisputes: 0 };

const all = (conditions: Sql[]) => sql.join([sql`1 = 1`, ...conditions], sql` and `);
const equal = (values: Record<string, string | undefined>) =>
  Object.entries(values).flatMap(([column, value]) => (value === undefined ? [] : sql`${sql.ref(column)} = ${value}`));

const tableOf = (kind: Kind) => sql.table(`doorbuster_${kind}`);
const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => id);

function inTime(time: Sql, { from, to }: Period): Sql[] {
  return [
    ...(from === undefined ? [] : [sql`${time} >= ${from}`]),
    ...(to === undefined ? [] : [sql`${time} < ${to}`]),
  ];
}

/** Orders, payments and refunds over all sales, oldest first. */
export class Finance {
  constructor(private readonly dialect: Dialect) {}

  async orders(query: OrderFilter & PageQuery): Promise<Page<Order>> {
    const { reference, buyerId, status } = query;
    let narrow = reference === undefined ? undefined : this.#among('id', await this.#ordersBy(reference));
    if (buyerId !== undefined) narrow ??= sql`buyer_id = ${buyerId}`;
    narrow ??= await this.#ofSmallSales(query);
    if (!narrow && (await isRareStatus(this.dialect, this.dialect.db, status))) narrow = sql`status = ${status}`;
    const page = await this.#page<OrderRow, Order>(
      'orders',
      query,
      equal({ buyer_id: buyerId, status }),
      narrow,
      toOrder,
    );
    await fillInRefunds(this.dialect, this.dialect.db, page.items);
    return page;
  }

  async payments(query: PaymentFilter & PageQuery): Promise<Page<Payment>> {
    const { reference, provider, status, disputed, from, to } = query;
    const paid = await this.#paymentsBy(reference);
    const conditions = equal({ provider, status });
    if (disputed !== undefined)
      conditions.push(disputed ? sql`dispute_status is not null` : sql`dispute_status is null`);
    let narrow = paid && this.#among('id', idsOf(paid));
    if (disputed) narrow ??= await this.#ifFew('payments', 'dispute', sql`dispute_status is not null`);
    narrow ??= (await this.#ofSmallSales(query)) ?? (await this.#ofRareProvider('payments', provider));
    if (from !== undefined || to !== undefined) {
      if (status) narrow ??= await this.#ifFew('payments', 'status', sql`status = ${status}`);
      return this.#page('payments', query, conditions, narrow, toPayment);
    }

    // A payment's time moves when it is paid. With no period asked for, its id gives an order that does not.
    const where = all([
      ...conditions,
      ...(await this.#inSales(query)),
      ...(narrow ? [narrow] : []),
      sql`id > ${query.after ?? ''}`,
    ]);
    const select = sql<PaymentRow>`select * from doorbuster_payments where ${where} order by id limit ${query.limit + 1}`;
    return pageOf((await select.execute(this.dialect.db)).rows, query.limit, toPayment, ({ id }) => id);
  }

  async refunds(query: RefundFilter & PageQuery): Promise<Page<Refund>> {
    const { reference, provider, source, status } = query;
    const paid = await this.#paymentsBy(reference);
    const conditions = equal({ provider, source });
    if (paid) conditions.push(this.#among('payment_id', idsOf(paid)));
    if (status) conditions.push(this.#among('status', status));
    let narrow =
      paid &&
      this.#among(
        'order_id',
        paid.map((row) => row.order_id),
      );
    // Few are not done.
    if (status && !status.includes('done')) narrow ??= this.#among('status', status);
    narrow ??= (await this.#ofSmallSales(query)) ?? (await this.#ofRareProvider('refunds', provider));
    if (source === 'provider') narrow ??= await this.#ifFew('refunds', 'source', sql`source = 'provider'`);
    return this.#page<RefundRow, Refund>('refunds', query, conditions, narrow, toRefund);
  }

  /** Payments count when their money came, and refunds when they were made. */
  async totals(filter: Omit<MoneyFilter, 'reference'>): Promise<Total[]> {
    const amountIf = (condition: Sql) => sql`sum(case when ${condition} then amount else 0 end)`;
    const refunded = sql`select coalesce(sum(r.amount), 0) from doorbuster_refunds r
      where r.order_id = doorbuster_payments.order_id and r.payment_id = doorbuster_payments.id and r.status = 'done'`;
    const lost = sql`sum(case when dispute_status = 'lost' then amount - (${refunded}) else 0 end)`;
    const sums = [
      this.#sums('payments', filter, sql`status not in ('pending', 'closed')`, {
        payments: sql`count(*)`,
        paid: sql`sum(amount)`,
        lostInDisputes: lost,
      }),
      this.#sums('refunds', filter, sql`amount > 0`, {
        refunds: sql`count(*)`,
        refunded: amountIf(sql`status = 'done'`),
        owed: amountIf(sql`status <> 'done'`),
      }),
    ];
    const totals = new Map<string, Total>();
    for (const parts of sums) {
      for await (const { provider, currency, ...part } of parts) {
        const name = `${currency} ${provider}`;
        const total = totals.get(name) ?? { provider, currency, ...NO_TOTAL };
        for (const [column, sum] of Object.entries(part)) total[column as keyof typeof NO_TOTAL] += Number(sum);
        totals.set(name, total);
      }
    }
    return [...totals.keys()].sort().map((name) => totals.get(name) as Total);
  }

  async *#sums(kind: Kind, filter: MoneyFilter, counts: Sql, columns: Record<string, Sql>) {
    const { db } = this.dialect;
    const time = sql.ref(TIMES[kind]);
    const sums = sql.join(Object.entries(columns).map(([name, sum]) => sql`${sum} as ${sql.id(name)}`));
    const wanted = unindexed(all([counts, ...equal({ provider: filter.provider }), ...(await this.#inSales(filter))]));
    async function sumsOf(source: Sql) {
      const select = sql<Pick<Total, 'provider' | 'currency'>>`select provider, currency, ${sums} from ${source}
        and ${wanted} group by provider, currency`;
      return (await select.execute(db)).rows;
    }
    const narrow = await this.#ofSmallSales(filter);
    if (narrow) {
      yield* await sumsOf(sql`${tableOf(kind)} where ${narrow} and ${unindexed(all(inTime(time, filter)))}`);
      return;
    }
    for (let from: number | undefined = filter.from ?? 0; from !== undefined; await nextTurn()) {
      const rest: Sql = all(inTime(time, { from, to: filter.to }));
      const { rows: ends } = await sql<{ at: number }>`select ${time} as at from ${this.#byTime(kind)} where ${rest}
        order by ${time} limit 1 offset ${sql.lit(ROWS_A_SUM)}`.execute(db);
      const next: number | undefined = ends[0] && ends[0].at + 1;
      // Without an end to the range, SQLite would read the whole index of providers, for its order.
      const part = all(inTime(time, { from, to: next ?? filter.to ?? Number.MAX_SAFE_INTEGER }));
      yield* await sumsOf(sql`${this.#byTime(kind)} where ${part}`);
      from = next;
    }
  }

  /** `narrow` is a condition that has a better index than the time. */
  async #page<Row extends { id: string }, Item>(
    kind: Kind,
    query: Period & PageQuery,
    conditions: Sql[],
    narrow: Sql | undefined,
    toItem: (row: Row) => Item,
  ): Promise<Page<Item>> {
    const column = TIMES[kind];
    const time = sql.ref(column);
    const [at = 0, id = ''] = query.after?.split('-') ?? [];
    const afterAt = Number(at) || 0;
    const range = all(inTime(time, { from: Math.max(query.from ?? 0, afterAt), to: query.to }));
    const rest = unindexed(
      all([sql`(${time} > ${afterAt} or id > ${id})`, ...conditions, ...(await this.#inSales(query))]),
    );
    const source = narrow
      ? sql`${tableOf(kind)} where ${narrow} and ${unindexed(range)}`
      : sql`${this.#byTime(kind)} where ${range}`;
    const select = sql<Row>`select * from ${source} and ${rest} order by ${time}, id limit ${query.limit + 1}`;
    const { rows } = await select.execute(this.dialect.db);
    return pageOf(rows, query.limit, toItem, (row) => `${Reflect.get(row, column)}-${row.id}`);
  }

  async #inSales({ saleId, groupId, test }: Period): Promise<Sql[]> {
    const conditions = equal({ sale_id: saleId });
    if (groupId !== undefined)
      conditions.push(sql`(select s.group_id from doorbuster_sales s where s.id = sale_id) = ${groupId}`);
    const tests = test
      ? []
      : await this.dialect.db.selectFrom('doorbuster_sales').select('id').where('is_test', '=', 1).execute();
    if (tests.length > 0) conditions.push(sql`not (${this.#among('sale_id', idsOf(tests))})`);
    return conditions;
  }

  /**
   * Narrows a list to its sale or group, if that has few orders. Each page sorts them all, so a large one is better
   * found among the rows in the order of time.
   */
  async #ofSmallSales({ saleId, groupId }: Period): Promise<Sql | undefined> {
    if (saleId === undefined && groupId === undefined) return undefined;
    const { rows } = await sql<{ id: string; order_count: number }>`select id, order_count from doorbuster_sales
      where ${all(equal({ id: saleId, group_id: groupId }))}`.execute(this.dialect.db);
    if (rows.reduce((sum, row) => sum + row.order_count, 0) > FEW_ROWS) return undefined;
    return this.#among('sale_id', idsOf(rows));
  }

  /** Narrows a list to the rows that an index finds, unless they are too many to name. */
  async #ifFew(kind: Kind, index: string, condition: Sql): Promise<Sql | undefined> {
    const { db, byIndex } = this.dialect;
    const { rows } = await sql<{ id: string }>`select id from ${tableOf(kind)} ${byIndex(`doorbuster_${kind}_${index}`)}
      where ${condition} limit ${sql.lit(FEW_ROWS)}`.execute(db);
    return rows.length < FEW_ROWS ? this.#among('id', idsOf(rows)) : undefined;
  }

  async #ofRareProvider(kind: Kind, provider: string | undefined): Promise<Sql | undefined> {
    return provider === undefined ? undefined : this.#ifFew(kind, 'check', sql`provider = ${provider}`);
  }

  /** The ids of the orders that have the reference themselves, or a payment that has. */
  async #ordersBy(reference: string): Promise<string[]> {
    const { db } = this.dialect;
    const noted = await ordersNoting(db, reference);
    const orders = noted.length > 0 ? (await selectOrders(this.dialect, noted).execute(db)).rows : [];
    const paid = (await this.#paymentsBy(reference)) ?? [];
    return [
      ...orders.filter((row) => toOrder(row).reference === reference).map(({ id }) => id),
      ...paid.map((row) => row.order_id),
    ];
  }

  #byTime(kind: Kind): Sql {
    return sql`${tableOf(kind)} ${this.dialect.byIndex(`doorbuster_${kind}_time`)}`;
  }

  #among(column: string, values: string[]): Sql {
    return values.length > 0 ? this.dialect.oneOf(column, values) : sql`1 = 0`;
  }

  /** References are indexed by provider, and there are few of those. */
  async #paymentsBy(reference: string | undefined): Promise<PaymentRow[] | undefined> {
    if (reference === undefined) return undefined;
    const { db } = this.dialect;
    const keys: string[] = [];
    for (let provider = ''; ; ) {
      const later = db.selectFrom('doorbuster_payments').select('provider').where('provider', '>', provider);
      const next = await later.orderBy('provider').limit(1).executeTakeFirst();
      if (!next) break;
      provider = next.provider;
      keys.push(referenceKey(provider, reference));
    }
    const firsts = keys.length > 0 ? (await selectByReference(this.dialect, keys).execute(db)).rows : [];
    const noted = await ordersNoting(db, reference);
    const others = noted.length > 0 ? (await selectPaymentsOf(this.dialect, noted).execute(db)).rows : [];
    return [...firsts, ...others.filter((row) => toPayment(row).reference === reference)];
  }
}
