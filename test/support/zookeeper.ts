import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Daemon, freePort, tempFolder } from './daemon.js';
import { findJava, smallJvm } from './maven.js';
import type { Need } from './needs.js';
import type { TestServer } from './servers.js';

const JAR = '/usr/share/java/zookeeper.jar';

export const ZOOKEEPER: Need = {
  name: 'ZooKeeper',
  apt: 'zookeeper',
  isInstalled: () => existsSync(JAR) && findJava() !== undefined,
};

/** `ask` sends one of ZooKeeper's four-letter commands. */
export type ZooKeeperServer = TestServer & { ask(word: string): Promise<string> };

/** Its `url` is host:port. The short tick lets sessions be as short as half a second. */
export async function startZooKeeper(jvm = smallJvm(128)): Promise<ZooKeeperServer> {
  const folder = tempFolder();
  const port = await freePort();
  const config = join(folder, 'zoo.cfg');
  writeFileSync(
    config,
    `dataDir=${folder}
     clientPortAddress=127.0.0.1
     clientPort=${port}
     tickTime=250
     maxSessionTimeout=600000
     admin.enableServer=false
     4lw.commands.whitelist=*`,
  );
  async function ask(word: string): Promise<string> {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    socket.setTimeout(2000, () => socket.destroy(new Error('ZooKeeper did not answer'))).write(word);
    return text(socket);
  }
  const args = [...jvm, '-cp', JAR, 'org.apache.zookeeper.server.ZooKeeperServerMain', config];
  const daemon = await new Daemon(String(findJava()), args, async () => (await ask('srvr')).includes('Mode:')).start();
  return { url: `127.0.0.1:${port}`, daemon, ask, stop: () => daemon.stop() };
}
