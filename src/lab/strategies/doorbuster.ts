import { pino } from 'pino';
import { Refusal, type RefusalCode } from '../../domain/refusal.js';
import type { Sale } from '../../domain/sale.js';
import { Engine } from '../../engine/engine.js';
import { RedisGate } from '../../gate/redis-gate.js';
import { openLedger } from '../../ledger/open.js';
import { Monitor } from '../../runtime/monitor.js';
import type { Answer, Strategy } from '../strategy.js';
import type { Workbench } from '../workbench.js';

/** The default of `serve`. */
const BUYER_RATE = 5;
const WAIT_MS = 30_000;
const LIVE_ORDERS = "doorbuster_orders where sale_id = ? and status in ('held', 'confirmed')";

const idOf = (sale: number) => `sale-${sale}`;
const answerFor = (code: RefusalCode): Answer => (code === 'sold_out' || code === 'limit_reached' ? code : 'busy');

async function startEngine(bench: Workbench): Promise<Engine> {
  const ledger = await openLedger({ url: bench.scratch.database });
  bench.defer(() => ledger.close());
  const gate = await RedisGate.open({ url: String(bench.scratch.redis), namespace: bench.key(), onError: bench.fail });
  bench.defer(() => gate.close());
  const monitor = new Monitor(pino({ level: 'silent' }));
  const engine = new Engine({ gate, ledger, monitor, role: 'all', buyerRate: BUYER_RATE });
  bench.defer(() => engine.stop());
  await engine.start();
  return engine;
}

/** The engine as `serve` runs it, called as its HTTP handler calls it. A yes comes after the commit. */
export const doorbuster: Strategy = {
  name: 'doorbuster',
  needs: ['redis'],
  uniqueBuyer: false,
  async open(bench) {
    const { sales, catalog, buying } = await startEngine(bench);
    return {
      async stock(sale, units) {
        const price = { amount: 9900, currency: 'CNY' };
        const made = await sales.create({ id: idOf(sale), title: 'Lab', price, stock: units, startsAt: 0 });
        if (made instanceof Refusal) throw new Error(made.detail ?? made.code);
      },
      prepare: (sale) => catalog.find(idOf(sale)),
      async buy(click) {
        const sale = catalog.get(idOf(click.sale)) as Sale;
        const code = buying.refuseLocally(sale);
        if (code) return answerFor(code);
        const answer = await buying.buy(sale, { buyerId: String(click.buyer), quantity: 1, waitMs: WAIT_MS });
        if (answer instanceof Refusal) return answerFor(answer.code);
        if (answer.kind === 'queued') throw new Error(`An order was not committed within ${WAIT_MS / 1000} s`);
        bench.shop.committed();
        return 'ordered';
      },
      count: (sale) => bench.shop.count(idOf(sale), LIVE_ORDERS, 'buyer_id'),
    };
  },
};
