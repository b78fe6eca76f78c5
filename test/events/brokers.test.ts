import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import type { Json } from '../support/client.js';
import { tempFolder } from '../support/daemon.js';
import { EVENT_BROKERS } from '../support/event-brokers.js';
import { countIds, expectAllInOrder, steadyCrowd, wholeFeed } from '../support/events.js';
import { startInstance } from '../support/instance.js';
import { describeWith } from '../support/needs.js';
import { ROOT } from '../support/programs.js';
import { until } from '../support/wait.js';

for (const { name, need, start, topics, urlOf, consume } of EVENT_BROKERS) {
  describeWith(need, name, () => {
    it('gets every event, in order for each sale, though it and the server are killed in a rush', {
      timeout: 600_000,
    }, async () => {
      const broker = await start();
      onTestFinished(async () => void (await broker.stop()));
      const shop = await startInstance(topics.flatMap((topic) => ['--broker', urlOf(broker, topic)]));
      onTestFinished(async () => void (await shop.daemon.stop()));
      const standing = () => shop.all('/brokers');
      const isLevel = async () => (await wholeFeed(shop)) && (await standing()).every(({ lag }) => lag === 0);
      const saleIds = [
        await shop.createSale({ stock: 100_000 }),
        await shop.createSale({ stock: 100_000, title: '龙井' }),
      ];
      await until(isLevel, 90_000);

      const stop = steadyCrowd(shop, saleIds, 100);
      await until(async () => (await wholeFeed(shop)).length > 30);
      await broker.daemon.stop('SIGKILL');
      await until(async () => (await standing()).every(({ status }) => status === 'failing'), 60_000);
      await stop();
      expect(await isLevel()).toBe(false);
      await broker.daemon.start();
      await until(isLevel, 90_000);

      await Promise.all(
        saleIds.flatMap((saleId) => Array.from({ length: 100 }, (_, i) => shop.win(saleId, `late-${i}`))),
      );
      await shop.daemon.stop('SIGKILL');
      await shop.daemon.start();
      await until(isLevel, 90_000);
      expect(await shop.daemon.stop('SIGTERM')).toBe(0);
      await shop.daemon.start();

      const feed = await wholeFeed(shop);
      for (const topic of topics) {
        const received: Json[] = [];
        const close = await consume(broker, topic, (key, event, offset = 0) =>
          received.push({ ...event, offset, saleId: key, seq: Number(event.seq) }),
        );
        await until(() => countIds(received) >= feed.length, 90_000).finally(close);
        expectAllInOrder(
          received.sort((a, b) => a.offset - b.offset),
          feed,
        );
        const { id, type, saleId, at } = feed[0];
        expect(received.find((event) => event.id === id)).toMatchObject({
          specversion: '1.0',
          type,
          subject: saleId,
          time: at,
          source: expect.stringMatching(/^urn:doorbuster:/),
        });
      }
      expect(JSON.stringify(await standing()) + shop.daemon.output).not.toContain('guest');
    });
  });
}

it.each([
  ['amqp', 'amqplib'],
  ['kafka', '@platformatic/kafka'],
  ['rocketmq', 'rocketmq-client-nodejs'],
])('does not start for %s without its client, and says how to install it', async (scheme, client) => {
  const install = tempFolder();
  for (const part of ['dist', 'package.json']) cpSync(join(ROOT, part), join(install, part), { recursive: true });
  mkdirSync(join(install, 'node_modules'));
  for (const name of readdirSync(join(ROOT, 'node_modules'))) {
    if (name !== client.split('/')[0])
      symlinkSync(join(ROOT, 'node_modules', name), join(install, 'node_modules', name));
  }
  const starting = startInstance(['--broker', `${scheme}://127.0.0.1:1`], {}, join(install, 'dist/cli/main.js'));
  await expect(starting).rejects.toThrow(`npm install ${client}`);
});
