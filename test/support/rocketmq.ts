import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Daemon, freePort, tempFolder } from './daemon.js';
import { findJava, findMaven, mavenClasspath, smallJvm } from './maven.js';
import type { Need } from './needs.js';
import { findProgram } from './programs.js';
import type { TestServer } from './servers.js';

const JARS = ['org.apache.rocketmq:rocketmq-proxy:5.3.3', 'org.apache.rocketmq:rocketmq-namesrv:5.3.3'];
const LAUNCHER = fileURLToPath(new URL('LoopbackRocketMq.java', import.meta.url));
const OPENED = ['java.net', 'java.nio', 'sun.nio.ch', 'jdk.internal.ref'];

export const ROCKETMQ: Need = {
  name: 'RocketMQ',
  apt: 'default-jdk-headless maven',
  isInstalled: () => findProgram('javac') !== undefined && findMaven() !== undefined,
};

/** A topic has four queues, unless a number follows its type. */
export type TopicType = 'NORMAL' | 'FIFO' | 'FIFO=1' | 'DELAY' | 'TRANSACTION';

export const fetchRocketMq = () => mavenClasspath(JARS);

/** The broker also listens two ports below the one that it is given. */
async function freeBrokerPort(): Promise<number> {
  for (;;) {
    const port = await freePort();
    const below = createServer().listen(port - 2, '127.0.0.1');
    const free = await once(below, 'listening').catch(() => false);
    await new Promise((resolve) => below.close(resolve));
    if (free) return port;
  }
}

/** Its `url` is the proxy's host:port. The gRPC client cannot make topics, so they are named here. */
export async function startRocketMq(topics: Record<string, TopicType>, jvm = smallJvm(512)): Promise<TestServer> {
  const classpath = await fetchRocketMq();
  const folder = tempFolder();
  const [namesrvPort, replicationPort, proxyPort] = [await freePort(), await freePort(), await freePort()];
  const namesrvAddr = `127.0.0.1:${namesrvPort}`;
  function write(name: string, content: string): string {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  }
  const namesrv = write('namesrv.conf', `bindAddress=127.0.0.1\nlistenPort=${namesrvPort}`);
  const broker = write(
    'broker.conf',
    `brokerName=test
     namesrvAddr=${namesrvAddr}
     bindAddress=127.0.0.1
     brokerIP1=127.0.0.1
     brokerIP2=127.0.0.1
     listenPort=${await freeBrokerPort()}
     haListenPort=${replicationPort}
     mappedFileSizeCommitLog=${64 * 2 ** 20}
     maxHashSlotNum=10000
     maxIndexNum=100000
     mappedFileSizeTimerLog=${2 ** 20}
     timerFlushIntervalMs=60000
     diskMaxUsedSpaceRatio=95
     transactionCheckInterval=1000
     waitTimeMillsInSendQueue=10000
     osPageCacheBusyTimeOutMills=10000`,
  );
  const proxy = write('proxy.json', JSON.stringify({ proxyMode: 'local', namesrvAddr, grpcServerPort: proxyPort }));
  const args = [
    ...jvm,
    ...OPENED.map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`),
    ...['user.home', 'java.io.tmpdir', 'rocketmq.home.dir'].map((name) => `-D${name}=${folder}`),
    `-Dcom.rocketmq.proxy.configPath=${proxy}`,
    ...['-cp', classpath, LAUNCHER, namesrv, broker],
    ...Object.entries(topics).map(([name, type]) => `${name}=${type}`),
  ];
  const daemon = new Daemon(String(findJava()), args, (output) => output.includes('RocketMQ is ready'), {
    cwd: folder,
  });
  await daemon.start();
  return { url: `127.0.0.1:${proxyPort}`, daemon, stop: () => daemon.stop() };
}
