import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Daemon, freePort, tempFolder } from './daemon.js';
import { findJava, findMaven, mavenClasspath, smallJvm } from './maven.js';
import type { Need } from './needs.js';
import type { TestServer } from './servers.js';

const JARS = ['org.apache.kafka:kafka_2.13:4.1.1', 'org.slf4j:slf4j-simple:1.7.36'];

export const KAFKA: Need = {
  name: 'Kafka',
  apt: 'default-jdk-headless maven',
  isInstalled: () => Boolean(findJava() && findMaven()),
};
export const fetchKafka = () => mavenClasspath(JARS);

/** One KRaft node. Its `url` is host:port. */
export async function startKafka(jvm = smallJvm(512)): Promise<TestServer> {
  const folder = tempFolder();
  const [address, controller] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const settings = join(folder, 'server.properties');
  writeFileSync(
    settings,
    `process.roles=broker,controller
     node.id=1
     controller.quorum.voters=1@${controller}
     controller.listener.names=CONTROLLER
     listeners=PLAINTEXT://${address},CONTROLLER://${controller}
     log.dirs=${join(folder, 'data')}
     log.cleaner.enable=false
     num.partitions=3
     offsets.topic.replication.factor=1
     offsets.topic.num.partitions=1
     group.initial.rebalance.delay.ms=0
     broker.heartbeat.interval.ms=500
     broker.session.timeout.ms=5000`,
  );
  const java = [...jvm, `-Djava.io.tmpdir=${folder}`, '-cp', await fetchKafka()];
  const clusterId = `A${randomBytes(16).toString('base64url').slice(1)}`;
  await promisify(execFile)(String(findJava()), [
    ...java,
    'kafka.tools.StorageTool',
    'format',
    '-t',
    clusterId,
    '-c',
    settings,
  ]);
  const daemon = await new Daemon(
    String(findJava()),
    [...java, 'kafka.Kafka', settings],
    (output) => output.includes('Kafka Server started'),
    { cwd: folder },
  ).start();
  return { url: address, daemon, stop: () => daemon.stop() };
}
