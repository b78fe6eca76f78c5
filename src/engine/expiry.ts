import { Expire } from '../domain/commands/orders.js';
import { MAX_COMMIT_ENTRIES } from '../domain/journal.js';
import type { OrderRef } from '../domain/order.js';
import { groupBy } from '../domain/page.js';
import type { Grace } from '../domain/payment.js';
import type { CommitQueue } from '../ledger/commit/queue.js';
import { UnderWay } from '../runtime/under-way.js';
import { MARKED_WITHIN_MS, type MoneyWaiting } from './money-waiting.js';
import type { Parts } from './parts.js';

export const EXPIRY_PAUSE_MS = 200;
/** How long one sale's backlog can keep the other sales' holds waiting. */
const TURN_MS = 500;
/** Without the gate's marks, a hold waits until any request that came in time has had its answer. */
const BLIND_WAIT_MS = 15_000;

/**
 * Puts the units of unpaid holds back on sale. Any number of workers may run it at once. It goes in rounds, in which
 * every sale with due holds gets a turn.
 */
export class Expiry {
  readonly #underWay: UnderWay;
  /** Sales whose commands have not come back. */
  readonly #busy = new Set<string>();
  #round = { since: performance.now(), done: new Set<string>(), hasMore: false };

  constructor(
    private readonly parts: Pick<Parts, 'ledger' | 'gate' | 'monitor'>,
    private readonly commits: CommitQueue,
    private readonly moneyWaiting: MoneyWaiting,
    private readonly grace: Grace,
  ) {
    this.#underWay = new UnderWay((error) => parts.monitor.fault('expiry', error));
  }

  /** True if more holds may be due. */
  async pass(): Promise<boolean> {
    const round = this.#round;
    const { due, paying } = await this.#findDue([...this.#busy, ...round.done]);
    const bySale = [...groupBy(due, ({ saleId }) => saleId)];
    const expiring = bySale.map(([saleId, refs]) =>
      this.#expire(
        saleId,
        refs.filter(({ id }) => !paying.has(id)),
      ),
    );
    const counts = await this.#underWay.waitAWhile(expiring, TURN_MS);

    if (due.length < MAX_COMMIT_ENTRIES) {
      this.#round = { since: performance.now(), done: new Set(), hasMore: false };
      return round.hasMore;
    }
    for (const [i, [saleId]] of bySale.entries()) {
      if (counts[i] && performance.now() - round.since < TURN_MS) continue;
      round.done.add(saleId);
      round.hasMore ||= Boolean(counts[i]);
    }
    return true;
  }

  /** Waits for the commands that are under way. */
  stop(): Promise<void> {
    return this.#underWay.finish();
  }

  /** The marks are read after the clock, so they cover all money that came before these holds ended. */
  async #findDue(exceptSaleIds: string[]): Promise<{ due: OrderRef[]; paying: Set<string> }> {
    const { ledger, gate, monitor } = this.parts;
    const now = await ledger.read.now();
    const dueBy = (time: number) => ledger.read.orders.dueHolds(MAX_COMMIT_ENTRIES, time, this.grace, exceptSaleIds);
    const due = await dueBy(now - MARKED_WITHIN_MS);
    if (due.length === 0) return { due, paying: new Set() };
    const marked = await gate.paying().catch((error) => monitor.fault('expiry', error));
    const ids = this.moneyWaiting.orderIds().concat(marked ?? []);
    const paying = new Set(ids.concat(await ledger.read.orders.behindAliases(ids)));
    return { due: marked ? due : await dueBy(now - BLIND_WAIT_MS), paying };
  }

  /** Returns how many holds it ended. */
  async #expire(saleId: string, refs: OrderRef[]): Promise<number> {
    if (refs.length === 0) return 0;
    this.#busy.add(saleId);
    const { answers, shown } = await this.commits.runAll(refs.map((ref) => new Expire(ref, this.grace)));
    this.#busy.delete(saleId);
    await shown;
    const expired = answers.filter((answer) => answer === true).length;
    this.parts.monitor.expiredHolds.inc(expired);
    const error = answers.find((answer) => answer instanceof Error);
    if (error) throw error;
    return expired;
  }
}
