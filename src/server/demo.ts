import { createHmac } from 'node:crypto';
import type { Engine } from '../engine/engine.js';
import type { SaleDraft } from '../engine/sales.js';

const HOUR_MS = 3_600_000;
const yuan = (amount: number) => ({ amount: amount * 100, currency: 'CNY' });

function sampleSales(now: number): (SaleDraft & { id: string })[] {
  const nextHour = Math.ceil((now + HOUR_MS / 4) / HOUR_MS) * HOUR_MS;
  const soon = Math.ceil((now + 60_000) / 60_000) * 60_000;
  return [
    {
      id: 'sneakers',
      title: 'Air Runner',
      sku: 'AR-42',
      stock: 100,
      price: yuan(99),
      listPrice: yuan(599),
      description: 'A light knit upper on a springy foam sole.',
    },
    {
      id: 'tea',
      title: 'Longjing tea',
      unit: 'box of 6',
      stock: 30,
      price: yuan(29),
      listPrice: yuan(88),
      limitPerBuyer: 3,
      waitlist: true,
      holdSeconds: 60,
      description: 'Picked in early spring and dried in the pan.',
    },
    { id: 'coupon', title: '¥50 off your next order', stock: 1000, price: yuan(0), askFor: [] },
    { id: 'headphones', title: 'Studio headphones', stock: 20, price: yuan(199), listPrice: yuan(899), startsAt: soon },
    {
      id: 'watch',
      title: 'Field watch',
      stock: 10,
      price: yuan(299),
      listPrice: yuan(1299),
      startsAt: nextHour,
      allocation: 'draw',
    },
    {
      id: 'camera',
      title: 'Instant camera',
      stock: 50,
      price: yuan(159),
      listPrice: yuan(499),
      startsAt: nextHour + 24 * HOUR_MS,
    },
    ...['S', 'M', 'L'].map((size, i) => ({
      id: `shirt-${size.toLowerCase()}`,
      groupId: 'shirt',
      title: `Club shirt, ${size}`,
      unit: size,
      stock: [1, 12, 8][i] as number,
      price: yuan(49),
      listPrice: yuan(199),
      waitlist: true,
    })),
  ];
}

/** Only the first start makes them. Later ones find the demo as it was left. */
export async function createSampleSales(
  { catalog, clock, sales, groups }: Pick<Engine, 'catalog' | 'clock' | 'sales' | 'groups'>,
  prefix: string,
): Promise<void> {
  await groups.create({ id: 'shirt', title: 'Club shirt' });
  for (const draft of sampleSales(clock.now())) {
    if (!catalog.get(draft.id))
      await sales.create({ ...draft, imageUrl: `${prefix}/demo/${draft.groupId ?? draft.id}.svg` });
  }
}

/** A demo may be started where the real secret is set. Tokens that anyone can get must not be signed with that. */
export function demoSecret(jwtSecret: string): string {
  return createHmac('sha256', jwtSecret).update('doorbuster demo sign-in').digest('base64url');
}
