import type { Command } from 'commander';
import { allOf, type Destination, type EventType } from '../../client/index.js';
import { type ClientFlags, connect, managing } from '../connect.js';
import { integer } from '../options.js';
import { type Cell, print } from '../output.js';

function rows(destinations: Destination[]): Cell[][] {
  return [
    ['ID', 'URL', 'TYPES', 'STATUS', 'LAG', 'LAST ERROR'],
    ...destinations.map(({ id, url, types, test, status, lag, lastError }) => [
      id,
      url,
      (types?.join() ?? 'all') + (test ? ', also of test sales' : ''),
      status,
      lag,
      lastError && `${lastError.at} ${lastError.message}`,
    ]),
  ];
}

function show(flags: ClientFlags, destination: Destination & { secret?: string }): void {
  print(flags, destination, () => rows([destination]));
  if (destination.secret && !flags.json) console.log(`\nSigning secret, shown only now: ${destination.secret}`);
}

function addDestinationCommands(program: Command, kind: 'Webhook' | 'Broker', description: string) {
  const parent = program.command(kind.toLowerCase()).description(description);
  const add = (usage: string, does: string) => managing(parent.command(usage).description(does));
  const setPaused = (paused: boolean) => async (id: string, flags: ClientFlags) =>
    show(flags, await connect(flags)[`edit${kind}`]({ id, paused }));

  add('list', 'show each with its lag and last error').action(async (flags: ClientFlags) =>
    print(flags, await allOf(connect(flags)[`list${kind}s`], {}), rows),
  );
  add('pause <id>', 'stop sending, and keep its position').action(setPaused(true));
  add('resume <id>', 'go on from where it stopped, now').action(setPaused(false));
  add('edit <id>', 'change what it is sent')
    .option('--test', 'also the events of test sales')
    .option('--no-test', 'none of those')
    .action(async (id: string, flags: ClientFlags & { test?: boolean }) =>
      show(flags, await connect(flags)[`edit${kind}`]({ id, test: flags.test })),
    );
  add('replay <id>', 'send an event, and all after it, again')
    .option('--from <event>', 'the id of the event, or 0 for the first')
    .option('--since <time>', 'or a time, such as 2027-01-01T10:00:00+08:00')
    .action(async (id: string, flags: ClientFlags & { from?: string; since?: string }) =>
      show(flags, await connect(flags)[`replay${kind}`]({ id, from: flags.from, since: flags.since })),
    );
  add('delete <id>', 'forget it and its position').action(async (id: string, flags: ClientFlags) => {
    await connect(flags)[`delete${kind}`]({ id });
    print(flags, { id, deleted: true }, () => [[`Deleted ${id}`]]);
  });
  return add;
}

export function addEventCommands(program: Command): void {
  managing(program.command('events').description('list the events of all sales, oldest first'))
    .option('--after <event>', 'the id of the last event that you have')
    .option('--limit <n>', 'at most this many', integer(1, 1000), 100)
    .option('--test', 'also those of test sales')
    .action(async (flags: ClientFlags & { after?: string; limit: number; test?: boolean }) => {
      const { items } = await connect(flags).listEvents({ after: flags.after, limit: flags.limit, test: flags.test });
      print(flags, items, () => [
        ['ID', 'AT', 'TYPE', 'SALE', 'ABOUT', 'ACTOR'],
        ...items.map(({ id, at, type, saleId, data, actor, keyName }) => [
          id,
          at,
          type,
          saleId,
          'id' in data ? data.id : data.buyerId,
          keyName ? `${actor} (${keyName})` : actor,
        ]),
      ]);
    });

  const add = addDestinationCommands(program, 'Webhook', 'send events to a URL');
  add('add <endpoint>', 'send it what happens from now on')
    .option('--types <types>', 'such as order.confirmed,order.refunded; all if left out', (text) =>
      text.trim().split(/ *, */),
    )
    .option('--test', 'also the events of test sales')
    .action(async (url: string, flags: ClientFlags & { types?: EventType[]; test?: boolean }) =>
      show(flags, await connect(flags).createWebhook({ url, types: flags.types, test: flags.test })),
    );
  add('rotate <id>', 'make a new secret; the old one signs too for a day').action(
    async (id: string, flags: ClientFlags) => show(flags, await connect(flags).rotateWebhookSecret({ id })),
  );
  addDestinationCommands(program, 'Broker', 'manage the brokers that serve --broker names');
}
