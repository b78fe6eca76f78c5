import { afterAll, afterEach, beforeAll, expect, vi } from 'vitest';
import { type PaymentSettings, readPaymentSettings } from '../../../src/server/payment-settings.js';
import { AlipayStandIn } from './alipay.js';
import type { StandIn } from './stand-in.js';
import { StripeStandIn } from './stripe.js';
import { WechatStandIn } from './wechat.js';

export { PUBLIC_URL } from './stand-in.js';

/** The three providers for the enclosing suite. Each test ends with them healthy, and with no complaint. */
export function useStandIns({ isLimited = true } = {}) {
  const standIns = { alipay: new AlipayStandIn(), wechat: new WechatStandIn(), stripe: new StripeStandIn() };
  const all: StandIn[] = Object.values(standIns);
  if (!isLimited) for (const standIn of all) standIn.limit = Infinity;
  beforeAll(() => Promise.all(all.map((standIn) => standIn.start())));
  afterEach(() => {
    for (const standIn of all) {
      standIn.health = 'up';
      standIn.finishRefunds();
    }
    expect(all.flatMap(({ complaints }) => complaints.splice(0))).toEqual([]);
  });
  afterAll(() => Promise.all(all.map((standIn) => standIn.stop())));
  return { ...standIns, all };
}

export const envOf = (standIns: StandIn[]): Record<string, string> =>
  Object.assign({}, ...standIns.map(({ env }) => env));

/** Read from variables, as the command does. */
export function settingsFrom(env: Record<string, string | undefined>): PaymentSettings {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  try {
    return readPaymentSettings();
  } finally {
    vi.unstubAllEnvs();
  }
}
