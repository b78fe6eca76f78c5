import type { Command } from 'commander';
import type { Static } from 'typebox';
import type { DestinationView, Event } from '../../http/schemas/event.js';
import { AdminClient, type ClientFlags, managing, queryOf } from '../admin-client.js';
import { integer } from '../options.js';
import { type Cell, print } from '../output.js';

type Destination = Static<typeof DestinationView> & { secret?: string };

function rows(destinations: Destination[]): Cell[][] {
  return [
    ['ID', 'URL', 'TYPES', 'STATUS', 'LAG', 'LAST ERROR'],
    ...destinations.map(({ id, url, types, status, lag, lastError }) => [
      id,
      url,
      types?.join() ?? 'all',
      status,
      lag,
      lastError && `${lastError.at} ${lastError.message}`,
    ]),
  ];
}

async function callAndShow(flags: ClientFlags, ...call: Parameters<AdminClient['call']>): Promise<void> {
  const destination = await new AdminClient(flags).call<Destination>(...call);
  print(flags, destination, () => rows([destination]));
  if (destination.secret && !flags.json) console.log(`\nSigning secret, shown only now: ${destination.secret}`);
}

function addDestinationCommands(program: Command, kind: 'webhook' | 'broker', description: string) {
  const parent = program.command(kind).description(description);
  const add = (usage: string, does: string) => managing(parent.command(usage).description(does));
  const pathOf = (id: string) => `/${kind}s/${encodeURIComponent(id)}`;

  add('list', 'show each with its lag and last error').action(async (flags: ClientFlags) =>
    print(flags, await new AdminClient(flags).list<Destination>(`/${kind}s`), rows),
  );
  add('pause <id>', 'stop sending, and keep the place').action((id: string, flags: ClientFlags) =>
    callAndShow(flags, 'PATCH', pathOf(id), { paused: true }),
  );
  add('resume <id>', 'go on from where it stopped, now').action((id: string, flags: ClientFlags) =>
    callAndShow(flags, 'PATCH', pathOf(id), { paused: false }),
  );
  add('replay <id>', 'send an event, and all after it, again')
    .requiredOption('--from <event>', 'the id of the event, or 0 for the first')
    .action((id: string, flags: ClientFlags & { from: string }) =>
      callAndShow(flags, 'POST', `${pathOf(id)}/replay`, { from: flags.from }),
    );
  add('delete <id>', 'forget it and its place').action(async (id: string, flags: ClientFlags) => {
    await new AdminClient(flags).send('DELETE', pathOf(id));
    print(flags, { id, deleted: true }, () => [[`Deleted ${id}`]]);
  });
  return { add, pathOf };
}

export function addEventCommands(program: Command): void {
  managing(program.command('events').description('list the events of all sales, oldest first'))
    .option('--after <event>', 'the id of the last event that you have')
    .option('--limit <n>', 'at most this many', integer(1, 1000), 100)
    .action(async (flags: ClientFlags & { after?: string; limit: number }) => {
      const query = queryOf({ after: flags.after, limit: String(flags.limit) });
      const { items } = await new AdminClient(flags).call<{ items: Static<typeof Event>[] }>('GET', `/events?${query}`);
      print(flags, items, () => [
        ['ID', 'AT', 'TYPE', 'SALE', 'ABOUT', 'ACTOR'],
        ...items.map(({ id, at, type, saleId, data, actor }) => [
          id,
          at,
          type,
          saleId,
          String(data.id ?? data.buyerId),
          actor,
        ]),
      ]);
    });

  const { add, pathOf } = addDestinationCommands(program, 'webhook', 'send events to a URL');
  add('add <endpoint>', 'send it what happens from now on')
    .option('--types <types>', 'such as order.confirmed,order.refunded; all if left out', (text) =>
      text.trim().split(/ *, */),
    )
    .action((url: string, flags: ClientFlags & { types?: string[] }) =>
      callAndShow(flags, 'POST', '/webhooks', { url, types: flags.types }),
    );
  add('rotate <id>', 'make a new secret; the old one signs too for a day').action((id: string, flags: ClientFlags) =>
    callAndShow(flags, 'POST', `${pathOf(id)}/rotate-secret`, {}),
  );
  addDestinationCommands(program, 'broker', 'manage the brokers that serve --broker names');
}
