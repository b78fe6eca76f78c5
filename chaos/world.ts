import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../test/support/daemon.js';
import { Failover } from '../test/support/failover.js';
import { type Instance, MAIN, startInstance } from '../test/support/instance.js';
import { StripeStandIn } from '../test/support/providers/stripe.js';
import { startCluster, startSentinel, startSingle, type Topology } from '../test/support/redis-topologies.js';
import { createDatabase, type SqlServer, startMariadb, startMysql, startPostgres } from '../test/support/servers.js';
import { type MailServer, startMailServer } from '../test/support/smtp.js';
import { Cutter } from './cutter.js';

export const GATES = { single: startSingle, sentinel: startSentinel, cluster: startCluster };
export const LEDGERS = { postgres: startPostgres, mariadb: startMariadb, mysql: startMysql };

/** At Stripe's usual rate the crowd would spend its time in the queue to pay. At this one, it queues in bursts. */
const PROVIDER_RATE = 100;

export interface Plan {
  gate: keyof typeof GATES;
  ledger: keyof typeof LEDGERS;
  /** Another build of the product. */
  main?: string;
  /** How many act at once. */
  buyers?: number;
}

export type Member = Instance & { setClockOff(ms: number): void };

/** A whole deployment of real processes: two API instances, two workers, Redis, a database, a payment provider and a mail server. */
export interface World extends Plan {
  apis: Member[];
  workers: Member[];
  redis: Topology;
  sql: SqlServer;
  /** Past the cutter. */
  database: string;
  cutters: { sql: Cutter; redis: Cutter | undefined };
  failover: Failover;
  provider: StripeStandIn;
  smtp: MailServer;
  /** The instance that the balancer has taken out, if any. */
  draining?: Member | undefined;
  stop(): Promise<unknown>;
}

export async function startWorld(plan: Plan): Promise<World> {
  const [redis, sql, provider, smtp] = await Promise.all([
    GATES[plan.gate](),
    LEDGERS[plan.ledger](),
    new StripeStandIn().start(),
    startMailServer(),
  ]);
  provider.limit = PROVIDER_RATE * 1.25;
  const database = await createDatabase(sql.url);
  const failover = new Failover(sql, database);
  // Sentinels and cluster nodes tell clients each other's real addresses, so only a single server can be proxied.
  const cutters = {
    sql: await new Cutter().start(await failover.prepare()),
    redis: plan.gate === 'single' ? await new Cutter().start(redis.url) : undefined,
  };

  async function startMember(role: string): Promise<Member> {
    const clockFile = join(tempFolder(), 'clock');
    const setClockOff = (ms: number) => writeFileSync(clockFile, String(ms));
    setClockOff(0);
    const args = [
      ...['--role', role, '--redis', cutters.redis?.url ?? redis.url, '--database', cutters.sql.url],
      ...[
        '--public-url',
        'https://sale.shop.example',
        '--payment-grace-seconds',
        '2',
        '--mail-from',
        'sale@shop.example',
      ],
    ];
    const env = {
      ...provider.env,
      DOORBUSTER_STRIPE_RATE: String(PROVIDER_RATE),
      DOORBUSTER_SMTP: smtp.url,
      CLOCK_FILE: clockFile,
      NODE_OPTIONS: `--import ${new URL('wrong-clock.mjs', import.meta.url)}`,
    };
    return Object.assign(await startInstance(args, env, plan.main ?? MAIN), { setClockOff });
  }
  const members = await Promise.all(['api', 'api', 'worker', 'worker'].map(startMember));

  async function stop() {
    await Promise.all(members.map(({ daemon }) => daemon.stop()));
    for (const cutter of Object.values(cutters)) cutter?.stop();
    await Promise.all([redis.stop(), sql.stop(), provider.stop(), smtp.stop()]);
  }
  return {
    ...plan,
    apis: members.slice(0, 2),
    workers: members.slice(2),
    redis,
    sql,
    database,
    cutters,
    failover,
    provider,
    smtp,
    stop,
  };
}
