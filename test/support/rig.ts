import { pino } from 'pino';
import type { Grace } from '../../src/domain/payment.js';
import { Refusal } from '../../src/domain/refusal.js';
import type { Sale } from '../../src/domain/sale.js';
import { Engine } from '../../src/engine/engine.js';
import { shardsOf } from '../../src/engine/parts.js';
import type { SaleDraft } from '../../src/engine/sales.js';
import type { Gate } from '../../src/gate/gate.js';
import type { Ledger } from '../../src/ledger/ledger.js';
import { Monitor } from '../../src/runtime/monitor.js';
import { CNY } from './client.js';
import { granted } from './fixtures.js';

/** An engine whose jobs do not run by themselves, so that a test decides what happens in which order. */
export class Rig extends Engine {
  constructor(gate: Gate, ledger: Ledger, grace?: Grace) {
    super({ gate, ledger, monitor: new Monitor(pino({ level: 'silent' })), role: 'all', buyerRate: 0, grace });
  }

  open(stock: number, fields: Partial<SaleDraft> = {}): Promise<Sale> {
    return granted(this.sales.create({ title: 'Air Runner', price: CNY(9900), stock, startsAt: 0, ...fields }));
  }

  /** Goes as far as the gate. Returns the kind of answer or the refusal's code, and the order's id. */
  async click(sale: Sale, buyerId: string, idempotencyKey?: string): Promise<[string, string?]> {
    const answer = await this.buying.buy(sale, { buyerId, quantity: 1, idempotencyKey, waitMs: 0 });
    return answer instanceof Refusal ? [answer.code] : [answer.kind, answer.order.id];
  }

  async write(sale: Sale): Promise<void> {
    await this.writer.pass(sale);
  }

  async expire(): Promise<void> {
    await this.expiry.pass();
    await this.expiry.stop();
  }

  async level(sale: Sale): Promise<void> {
    await Promise.all(shardsOf(sale).map((shard) => this.follower.catchUp(sale.id, shard)));
  }

  async statuses(sale: Sale): Promise<string[]> {
    const { items } = await this.ledger.read.orders.ofSale(sale.id, { limit: 1000 });
    return items.map(({ buyerId, status, reason }) => `${buyerId} ${reason ?? status}`);
  }
}
