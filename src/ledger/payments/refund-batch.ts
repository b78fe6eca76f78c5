import { addTo } from '../../domain/page.js';
import type { Refund } from '../../domain/refund.js';
import type { Loader, Source } from '../commit/loader.js';
import type { Edited, Writes } from '../commit/writes.js';
import type { Dialect } from '../dialects/dialect.js';
import type { RefundRow } from '../tables.js';
import { inOrderMade, selectRefundsOf, toRefund, toRefundRow } from './refund-rows.js';

/** The refunds that a batch has read, with its changes to them. */
export class RefundBatch {
  readonly byOrder: Source;
  readonly #rows = new Map<string, Edited<RefundRow>>();
  readonly #rowsOfOrder = new Map<string, Edited<RefundRow>[]>();

  constructor(dialect: Dialect, loader: Loader) {
    this.byOrder = loader.source(
      (orderIds) => selectRefundsOf(dialect, orderIds),
      (rows) => {
        for (const row of rows) if (!this.#rows.has(row.id)) this.#add({ before: row, after: row });
      },
    );
  }

  ofOrder(orderId: string): Refund[] {
    this.byOrder.need(orderId);
    return (this.#rowsOfOrder.get(orderId) ?? []).map(({ after }) => toRefund(after)).sort(inOrderMade);
  }

  put(refund: Refund): void {
    const known = this.#rows.get(refund.id);
    if (known) known.after = toRefundRow(refund);
    else this.#add({ before: undefined, after: toRefundRow(refund) });
  }

  write(writes: Writes): void {
    writes.save('doorbuster_refunds', 'id', this.#rows.values());
  }

  #add(row: Edited<RefundRow>): void {
    this.#rows.set(row.after.id, row);
    addTo(this.#rowsOfOrder, row.after.order_id, row);
  }
}
