import type { Grace } from '../domain/payment.js';
import type { Gate } from '../gate/gate.js';
import type { CommitQueue } from '../ledger/commit/queue.js';
import type { Ledger } from '../ledger/ledger.js';
import type { Committed } from '../ledger/sales/locked-sale.js';
import { Loop } from '../runtime/loop.js';
import type { Monitor } from '../runtime/monitor.js';
import { ACTIVITY_PAUSE_MS, Activity } from './activity.js';
import { Audit } from './audit/audit.js';
import { Blocks } from './blocks.js';
import { BRAND_PAUSE_MS, Branding } from './branding.js';
import { Barred } from './buying/barred.js';
import { Buying } from './buying/buying.js';
import { WAITERS_PAUSE_MS, Waiters } from './buying/waiters.js';
import { Writer } from './buying/writer.js';
import { ERASURE_PAUSE_MS, Erasure } from './erasure.js';
import { EXPIRY_PAUSE_MS, Expiry } from './expiry.js';
import { addGauges } from './gauges.js';
import { Groups } from './groups.js';
import { History } from './history.js';
import { LineTender, TENDER_PAUSE_MS } from './line-tender.js';
import { Lines } from './lines.js';
import { MARK_PAUSE_MS, MoneyWaiting } from './money-waiting.js';
import { OrderSearch } from './order-search.js';
import { Orders } from './orders.js';
import { OwnOrders } from './own-orders.js';
import type { Parts } from './parts.js';
import type { PaymentRules } from './payment-rules.js';
import { PICTURES_PAUSE_MS, Pictures } from './pictures.js';
import { Presale } from './presale.js';
import { PROBE_PAUSE_MS, Readiness, TICK_MS } from './readiness.js';
import { Requests } from './requests.js';
import type { Role } from './roles.js';
import { SaleFinder } from './sale-finder.js';
import { Sales } from './sales.js';
import { Standings } from './standings.js';
import { afterCommit } from './sync/after-commit.js';
import { BLOCKLIST_PAUSE_MS, Blocklist } from './sync/blocklist.js';
import { CATALOG_PAUSE_MS, Catalog } from './sync/catalog.js';
import { Clock } from './sync/clock.js';
import { Follower } from './sync/follower.js';
import { SWEEP_PAUSE_MS, Sweep } from './sync/sweep.js';
import { WriteRate } from './write-rate.js';

export interface EngineOptions {
  gate: Gate;
  ledger: Ledger;
  monitor: Monitor;
  role: Role;
  buyerRate: number;
  grace?: Grace;
  paymentRules?: PaymentRules;
}

interface Job {
  pass(): Promise<unknown>;
  /** Called after the last pass. */
  stop?(): Promise<unknown>;
}

const CLOCK_PAUSE_MS = 500;
const DRAIN_WAIT_MS = 2000;

/** One instance's jobs. Building it starts nothing, so that a test can run each pass by hand. */
export class Engine implements Parts {
  readonly gate: Gate;
  readonly ledger: Ledger;
  readonly monitor: Monitor;
  readonly role: Role;
  readonly grace: Grace;
  readonly catalog: Catalog;
  readonly clock: Clock;
  readonly follower: Follower;
  readonly commits: CommitQueue;
  readonly moneyWaiting: MoneyWaiting;
  readonly waiters: Waiters;
  readonly writer: Writer;
  readonly sweep: Sweep;
  readonly expiry: Expiry;
  readonly buying: Buying;
  readonly sales: Sales;
  readonly orders: Orders;
  readonly ownOrders: OwnOrders;
  readonly audit: Audit;
  readonly lines: Lines;
  readonly blocklist: Blocklist;
  readonly blocks: Blocks;
  readonly presale: Presale;
  readonly writeRate: WriteRate;
  readonly saleFinder = new SaleFinder(this);
  readonly history = new History(this);
  readonly orderSearch = new OrderSearch(this);
  readonly branding = new Branding(this);
  readonly pictures = new Pictures(this, this.branding);
  readonly erasure: Erasure;
  readonly groups = new Groups(this);
  readonly finance: Ledger['finance'];
  readonly standings = new Standings(this);
  readonly requests = new Requests(this);
  readonly activity = new Activity(this);
  readonly #stops: (() => Promise<unknown>)[] = [];
  readonly #readiness: Readiness;
  draining = false;

  constructor({
    gate,
    ledger,
    monitor,
    role,
    buyerRate,
    grace = { ms: 0, providers: [] },
    paymentRules,
  }: EngineOptions) {
    this.gate = gate;
    this.ledger = ledger;
    this.finance = ledger.finance;
    this.monitor = monitor;
    this.role = role;
    this.grace = grace;
    this.catalog = new Catalog(ledger);
    this.clock = new Clock(gate);
    this.follower = new Follower(this);
    this.#readiness = new Readiness(this);
    const show = (sales: Committed[]) => afterCommit(this.catalog, this.follower, sales);
    const commits = ledger.openQueue((sales, batch) => {
      monitor.committed(batch);
      if (sales.some(({ commits }) => commits.length > 0)) this.#readiness.committed();
      return show(sales);
    });
    const writeRate = new WriteRate(this, buyerRate);
    const barred = new Barred(this.catalog);
    this.commits = commits;
    this.moneyWaiting = new MoneyWaiting(gate);
    this.waiters = new Waiters(this, barred);
    this.writer = new Writer(this, commits, this.follower, this.waiters);
    this.sweep = new Sweep(this, this.follower, this.writer);
    this.expiry = new Expiry(this, commits, this.moneyWaiting, grace);
    this.buying = new Buying(this, this.follower, this.waiters, this.writer, barred, buyerRate, paymentRules);
    this.sales = new Sales(this, commits, show, paymentRules);
    this.orders = new Orders(this, commits, this.moneyWaiting, paymentRules);
    this.ownOrders = new OwnOrders(this, commits, this.waiters, writeRate);
    this.lines = new Lines(this, commits, writeRate, paymentRules);
    this.writeRate = writeRate;
    this.blocklist = new Blocklist(ledger.blocked);
    this.blocks = new Blocks(this, this.lines, this.blocklist);
    this.presale = new Presale(this, commits);
    this.erasure = new Erasure(this, commits, this.lines);
    this.audit = new Audit(this, this.follower);
    addGauges(this, this.waiters);
  }

  /** Returns once the instance can sell. */
  async start(): Promise<void> {
    const works = this.role !== 'api';
    this.gate.listen({
      queued: (shard) => works && this.writer.wake(shard),
      settled: (message) => this.role !== 'worker' && this.waiters.deliver(JSON.parse(message)),
    });
    // A worker sells nothing, and a million ids take memory.
    if (this.role !== 'worker') await this.blocklist.pass();
    await this.clock.pass();
    await this.catalog.pass();
    await this.branding.pass();
    this.repeat('brand', BRAND_PAUSE_MS, this.branding);
    if (this.role !== 'worker') this.repeat('blocklist', BLOCKLIST_PAUSE_MS, this.blocklist);
    this.repeat('clock', CLOCK_PAUSE_MS, this.clock);
    this.repeat('catalog', CATALOG_PAUSE_MS, this.catalog);
    this.repeat('readiness', TICK_MS, { pass: () => this.#readiness.tick() });
    this.repeat('readiness', PROBE_PAUSE_MS, { pass: () => this.#readiness.probe() });
    this.repeat('waiters', WAITERS_PAUSE_MS, this.waiters);
    this.repeat('money', MARK_PAUSE_MS, this.moneyWaiting);
    this.repeat('activity', ACTIVITY_PAUSE_MS, this.activity);
    await this.sweep.load();
    if (!works) return;
    this.writer.start();
    this.repeat('sweep', SWEEP_PAUSE_MS, this.sweep);
    this.repeat('lines', TENDER_PAUSE_MS, new LineTender(this, this.commits));
    this.repeat('expiry', EXPIRY_PAUSE_MS, this.expiry);
    this.repeat('erasure', ERASURE_PAUSE_MS, this.erasure);
    this.repeat('pictures', PICTURES_PAUSE_MS, this.pictures);
  }

  /** Why the instance cannot sell now, if it cannot. */
  get trouble(): string | undefined {
    return this.draining ? 'This instance is shutting down.' : this.#readiness.trouble;
  }

  /** The first step of shutting down. The jobs go on, so that requests under way get their answers. */
  drain(): void {
    this.draining = true;
    this.waiters.hurry(DRAIN_WAIT_MS);
  }

  async stop(): Promise<void> {
    await Promise.all([this.writer.stop(), ...this.#stops.map((stop) => stop())]);
    await this.follower.stop();
    await this.activity.pass().catch((error) => this.monitor.fault('activity', error));
  }

  /** Runs a job until the engine stops. */
  repeat(name: string, pauseMs: number, job: Job): void {
    const loop = new Loop(
      pauseMs,
      () => job.pass(),
      (error) => this.monitor.fault(name, error),
    );
    this.#stops.push(() => loop.stop().then(() => job.stop?.()));
    loop.start();
  }
}
