import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'amqplib';
import { Daemon, freePort, tempFolder } from './daemon.js';
import type { Need } from './needs.js';
import { findProgram } from './programs.js';
import type { TestServer } from './servers.js';

/** Debian's script on the PATH switches to the system's rabbitmq user, and to its folders. */
const DEBIAN_SCRIPT = '/usr/lib/rabbitmq/bin/rabbitmq-server';

const findRabbitMq = () => (existsSync(DEBIAN_SCRIPT) ? DEBIAN_SCRIPT : findProgram('rabbitmq-server'));

export const RABBITMQ: Need = {
  name: 'RabbitMQ',
  apt: 'rabbitmq-server',
  isInstalled: () => findRabbitMq() !== undefined && findProgram('epmd') !== undefined,
};

/** `daemon` is the broker alone, which can be killed and started again. `stop` also ends its epmd. */
export async function startRabbitMq(): Promise<TestServer> {
  const folder = tempFolder();
  const [port, epmdPort, distributionPort] = [await freePort(), await freePort(), await freePort()];
  const url = `amqp://guest:guest@127.0.0.1:${port}`;
  writeFileSync(join(folder, 'rabbitmq.conf'), `listeners.tcp.1 = 127.0.0.1:${port}\n`);
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    LANG: 'C.UTF-8',
    ERL_EPMD_ADDRESS: '127.0.0.1',
    ERL_EPMD_PORT: String(epmdPort),
    // An epmd that Erlang starts by itself detaches, and would outlive the tests.
    ERL_AFLAGS: '-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}',
    // With this the script becomes the broker instead of its parent, so that SIGKILL reaches the broker.
    RABBITMQ_ALLOW_INPUT: 'true',
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: '-noinput +sbwt none +sbwtdcpu none +sbwtdio none',
    RABBITMQ_NODENAME: `rabbit${port}@localhost`,
    RABBITMQ_DIST_PORT: String(distributionPort),
    RABBITMQ_CONF_ENV_FILE: join(folder, 'rabbitmq-env.conf'),
    RABBITMQ_CONFIG_FILE: join(folder, 'rabbitmq.conf'),
    RABBITMQ_ADVANCED_CONFIG_FILE: join(folder, 'advanced.config'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(folder, 'enabled_plugins'),
    RABBITMQ_MNESIA_BASE: join(folder, 'data'),
    RABBITMQ_LOG_BASE: folder,
  };
  const options = { env, cwd: folder };
  const epmd = new Daemon(String(findProgram('epmd')), ['-d'], (output) => output.includes('epmd running'), options);
  const isReady = () => connect(url, { timeout: 2000 }).then((connection) => connection.close().then(() => true));
  const daemon = new Daemon(String(findRabbitMq()), [], isReady, options);
  const stop = () => daemon.stop().then(() => epmd.stop());
  try {
    await epmd.start();
    await daemon.start();
  } catch (error) {
    await stop();
    throw error;
  }
  return { url, daemon, stop };
}
