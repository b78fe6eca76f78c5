import { createHmac } from 'node:crypto';
import type { Engine } from '../engine/engine.js';
import type { SaleDraft } from '../engine/sales.js';

const HOUR_MS = 3_600_000;

const yuan = (amount: number) => ({ amount: amount * 100, currency: 'CNY' });

function sampleSales(now: number): SaleDraft[] {
  const nextHour = Math.ceil(now / HOUR_MS) * HOUR_MS;
  return [
    { id: 'sneakers', title: 'Air Runner', sku: 'AR-42', stock: 100, price: yuan(99), listPrice: yuan(599) },
    {
      id: 'tea',
      title: 'Longjing tea',
      unit: 'box of 6',
      stock: 30,
      price: yuan(29),
      limitPerBuyer: 3,
      holdSeconds: 60,
    },
    { id: 'coupon', title: '¥50 off your next order', stock: 1000, price: yuan(0) },
    { id: 'headphones', title: 'Studio headphones', stock: 20, price: yuan(199), startsAt: nextHour },
  ];
}

/** Only the first start makes them. Later ones find the demo as it was left. */
export async function createSampleSales({ catalog, clock, sales }: Engine): Promise<void> {
  for (const draft of sampleSales(clock.now())) {
    if (!catalog.get(draft.id ?? '')) await sales.create(draft);
  }
}

/** A demo may be started where the real secret is set. Tokens that anyone can get must not be signed with that. */
export function demoSecret(jwtSecret: string): string {
  return createHmac('sha256', jwtSecret).update('doorbuster demo sign-in').digest('base64url');
}
