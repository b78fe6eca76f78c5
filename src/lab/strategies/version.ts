import type { Query } from '../database.js';
import { untilDecided } from '../optimism.js';
import type { Strategy } from '../strategy.js';

async function deduct(query: Query, sale: number): Promise<boolean | undefined> {
  const [row] = (await query('select stock, version from sales where sale = ?', sale)).rows;
  if (Number(row?.stock) <= 0) return false;
  const update = 'update sales set stock = stock - 1, version = version + 1 where sale = ? and version = ?';
  return (await query(update, sale, Number(row?.version))).affected === 1 || undefined;
}

/** Optimistic: write only if the row's version is still the one that was read. */
export const version: Strategy = {
  name: 'version',
  needs: [],
  uniqueBuyer: true,
  open: (bench) => ({
    buy: async (click) =>
      bench.shop.order(await bench.newOrder(click), (query) => untilDecided(() => deduct(query, click.sale))),
  }),
};
