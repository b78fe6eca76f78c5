import { type Command, InvalidArgumentError } from 'commander';
import { MAX_GRACE_SECONDS } from '../domain/payment.js';
import { ROLES, type Role } from '../engine/roles.js';
import { BROKER_SCHEMES } from '../events/broker-kinds.js';
import { Failure } from './failure.js';
import { DEFAULT_DATA, integer, matching, setting, urlWith, webUrl } from './options.js';
import { type PaymentSettings, readPaymentSettings } from './payment-settings.js';
import { ADMIN_TOKEN, givenSecret, JWT_SECRET } from './secrets.js';

const MIN_JWT_SECRET_BYTES = 32;

export interface ServeFlags {
  host: string;
  port: number;
  data: string;
  database?: string | undefined;
  redis?: string | undefined;
  namespace: string;
  role: Role;
  workers?: number;
  maxRate?: number | undefined;
  buyerRate: number;
  jwksUrl?: string;
  jwtIssuer?: string;
  jwtAudience?: string;
  jwtSubjectClaim: string;
  corsOrigin?: string[];
  broker?: string[] | undefined;
  trustProxy?: string;
  publicUrl?: string;
  loginUrl?: string;
  paymentGraceSeconds: number;
  logLevel: string;
  demo?: boolean;
}

export interface Settings extends ServeFlags {
  adminToken?: string | undefined;
  jwtSecret?: string | undefined;
  payments?: PaymentSettings;
}

const databaseUrl = urlWith('--database', 'mysql', 'postgres', 'postgresql');
const redisUrl = urlWith(
  '--redis',
  ...['redis', 'rediss'].flatMap((base) => [base, `${base}+sentinel`, `${base}+cluster`]),
);

function brokerUrls(text: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...text
      .trim()
      .split(/\s+/)
      .map(urlWith('--broker', ...BROKER_SCHEMES)),
  ];
}

function origins(text: string, earlier: string[] = []): string[] {
  const given = text.split(',').map((part) => {
    const origin = part.trim();
    if (origin === '*') return origin;
    if (/^https?:/.test(origin) && URL.canParse(origin)) return new URL(origin).origin;
    throw new InvalidArgumentError('Give origins such as https://shop.example, or *.');
  });
  return [...earlier, ...given];
}

export function addServerFlags(command: Command): Command {
  return command
    .addOption(setting('--database <url>', 'mysql://… or postgres://…, in place of SQLite').argParser(databaseUrl))
    .addOption(
      setting(
        '--redis <url>',
        'redis://…, redis+sentinel://… or redis+cluster://…, in place of the gate in memory',
      ).argParser(redisUrl),
    );
}

export function addServeFlags(command: Command): Command {
  addServerFlags(command);
  const flags = [
    setting('--host <host>', 'address to listen on').default('127.0.0.1'),
    setting('--port <port>', 'port to listen on; 0 takes a free one').default(3000).argParser(integer(0, 65_535)),
    setting('--data <dir>', 'folder for the SQLite file and generated secrets').default(DEFAULT_DATA),
    setting('--namespace <name>', 'keeps deployments on one Redis apart')
      .default('doorbuster')
      .argParser(matching(/^[\w.:-]{1,64}$/, 'Use up to 64 letters, digits and . : _ -')),
    setting('--role <role>', 'api answers requests, worker records and expires orders').choices(ROLES).default('all'),
    setting('--workers <n>', 'processes that share the port, to use more cores').default(1).argParser(integer(1, 256)),
    setting('--max-rate <n>', 'purchase requests a second that this instance takes').argParser(integer(1, 10_000_000)),
    setting('--buyer-rate <n>', 'attempts a second for one buyer on one sale; 0 for no limit')
      .default(5)
      .argParser(integer(0, 1_000_000)),
    setting('--jwks-url <url>', "keys of the shop's identity provider").argParser(webUrl('--jwks-url')),
    setting('--jwt-issuer <iss>', 'the iss that buyer tokens must have'),
    setting('--jwt-audience <aud>', 'the aud that buyer tokens must have'),
    setting('--jwt-subject-claim <name>', "the claim that holds the buyer's id").default('sub'),
    setting('--cors-origin <origins>', 'origins whose pages may call the API, separated by commas').argParser(origins),
    setting('--trust-proxy <addresses>', 'addresses or CIDR ranges of proxies whose X-Forwarded-For is believed'),
    setting('--public-url <url>', 'the address at which buyers reach this server').argParser(webUrl('--public-url')),
    setting('--login-url <url>', "the shop's page that signs a buyer in").argParser(webUrl('--login-url')),
    setting('--payment-grace-seconds <n>', 'how long a hold outlives its time while its provider is asked')
      .default(15)
      .argParser(integer(0, MAX_GRACE_SECONDS)),
    setting('--broker <url>', 'amqp://…, kafka://… or rocketmq://…, to publish events to; repeat for more').argParser(
      brokerUrls,
    ),
    setting('--log-level <level>', 'debug adds a line for each request')
      .choices(['debug', 'info', 'warn', 'error', 'silent'])
      .default('info'),
    setting('--demo', 'sample sales, sign-in by name and a sandbox payment, in a data folder of their own'),
  ];
  for (const flag of flags) command.addOption(flag);
  return command;
}

/** The servers' URLs hold passwords, so they have `_FILE` twins like the secrets. */
export function readServerUrls({ database, redis }: Pick<ServeFlags, 'database' | 'redis'>) {
  const read = (variable: string, check: (url: string) => string) => {
    const url = givenSecret(variable);
    return url && check(url);
  };
  return {
    database: database ?? read('DOORBUSTER_DATABASE', databaseUrl),
    redis: redis ?? read('DOORBUSTER_REDIS', redisUrl),
  };
}

/** Adds the secrets, and refuses settings that do not go together. */
export function readSettings(flags: ServeFlags): Settings {
  const { database, redis } = readServerUrls(flags);
  const brokerFile = flags.broker ? undefined : givenSecret('DOORBUSTER_BROKER');
  const broker = brokerFile ? brokerUrls(brokerFile) : flags.broker;
  const adminToken = givenSecret(ADMIN_TOKEN.variable);
  const jwtSecret = givenSecret(JWT_SECRET.variable);

  if (adminToken && !/^[!-~]([ -~]*[!-~])?$/.test(adminToken)) {
    throw new Failure(`${ADMIN_TOKEN.variable} travels in a header, so it must be one line of plain ASCII.`);
  }
  if (jwtSecret && Buffer.byteLength(jwtSecret) < MIN_JWT_SECRET_BYTES) {
    throw new Failure(
      `${JWT_SECRET.variable} must be ${MIN_JWT_SECRET_BYTES} bytes or more. Try: openssl rand -hex 32`,
    );
  }
  if (flags.jwksUrl && !(flags.jwtIssuer && flags.jwtAudience)) {
    throw new Failure(
      '--jwks-url needs --jwt-issuer and --jwt-audience, or tokens meant for other services would pass.',
    );
  }
  if (flags.demo && (database || redis || broker)) {
    throw new Failure(
      '--demo lets anyone sign in as anyone, so it keeps its own data. Leave out --database, --redis and --broker.',
    );
  }
  if (flags.role !== 'all' && !redis) {
    throw new Failure(`--role ${flags.role} needs --redis: without it, instances have no queue in common.`);
  }
  if ((flags.workers ?? 1) > 1 && !redis)
    throw new Failure('--workers needs --redis: without it, processes have no gate in common.');
  if (redis) {
    const needed = { '--database': database, [ADMIN_TOKEN.variable]: adminToken, [JWT_SECRET.variable]: jwtSecret };
    const missing = Object.keys(needed).filter((name) => !needed[name]);
    if (missing.length > 0) {
      throw new Failure(`With --redis, all instances must share their ledger and secrets. Set ${missing.join(', ')}.`);
    }
  }
  // Anyone can sign in to a demo, so it never gets near real money.
  const payments = flags.demo ? {} : readPaymentSettings();
  if (Object.values(payments).some(Boolean) && !flags.publicUrl) {
    throw new Failure(
      'A payment provider needs --public-url, the address to which it sends its notices and the buyer.',
    );
  }
  return {
    ...flags,
    database,
    redis,
    broker,
    adminToken,
    jwtSecret,
    payments,
    publicUrl: flags.publicUrl?.replace(/\/+$/, ''),
  };
}
