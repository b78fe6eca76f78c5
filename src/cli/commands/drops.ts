import { type Command, Option } from 'commander';
import type { Static } from 'typebox';
import { Entries, objectToDraw } from '../../domain/draw.js';
import type { Group } from '../../domain/group.js';
import { LINE_STATUSES } from '../../domain/line.js';
import { MAX_STOCK } from '../../domain/sale.js';
import type { DrawView, PlaceView } from '../../http/schemas/drops.js';
import { Failure } from '../../server/failure.js';
import { AdminClient, type ClientFlags, callServer, managing, salePath, serverOption } from '../admin-client.js';
import { integer, matching } from '../options.js';
import { print } from '../output.js';

type Draw = Static<typeof DrawView>;

const groupRows = (groups: Group[]) => [
  ['ID', 'TITLE', 'LIMIT'],
  ...groups.map(({ id, title, limitPerBuyer }) => [id, title, limitPerBuyer]),
];

export function addGroupCommand(program: Command): void {
  const group = program.command('group').description('give several sales one limit');
  const withFields = (command: Command) =>
    managing(command).option(
      '--limit-per-buyer <n>',
      'units over all its sales; 1 in a new group',
      integer(1, MAX_STOCK),
    );
  async function save(method: string, path: string, flags: ClientFlags & Partial<Group>) {
    const { id, title, limitPerBuyer } = flags;
    print(flags, await new AdminClient(flags).call<Group>(method, path, { id, title, limitPerBuyer }), (saved) =>
      groupRows([saved]),
    );
  }

  withFields(group.command('create').description('make a group, for the --group-id of sales'))
    .requiredOption('--title <title>', 'shown to buyers')
    .option('--id <slug>', 'generated if left out')
    .action((flags) => save('POST', '/groups', flags));
  withFields(group.command('edit <id>').description('change a group; existing orders stand'))
    .option('--title <title>', 'shown to buyers')
    .action((id: string, flags) => save('PATCH', `/groups/${encodeURIComponent(id)}`, flags));
  managing(group.command('list').description('list all groups')).action(async (flags: ClientFlags) =>
    print(flags, await new AdminClient(flags).list<Group>('/groups'), groupRows),
  );
}

export function addLineCommand(sale: Command): void {
  managing(sale.command('line <id>').description("list a sale's waitlist or the entries to its draw"))
    .addOption(new Option('--status <status>', 'only places with this status').choices(LINE_STATUSES))
    .action(async (id: string, flags: ClientFlags & { status?: string }) => {
      const places = await new AdminClient(flags).list<Static<typeof PlaceView>>(`${salePath(id)}/line`, {
        status: flags.status,
      });
      print(flags, places, () => [
        ['PLACE', 'TICKET', 'BUYER', 'QUANTITY', 'STATUS', 'ORDER'],
        ...places.map(({ place, ticket, buyerId, quantity, status, orderId }) => [
          place,
          ticket,
          buyerId,
          quantity,
          status,
          orderId,
        ]),
      ]);
    });
}

async function verify(
  saleId: string,
  flags: { url: string; commitment?: string; ticket?: number; json?: boolean },
): Promise<void> {
  const read = async (after: string) =>
    (await (await callServer(flags.url, `/v1${salePath(saleId)}/draw?after=${after}`)).json()) as Draw;
  const first = await read('0');
  const { commitment, seed, drawsAt, entrants } = first;
  if (seed === null)
    throw new Failure(
      `The draw is at ${drawsAt}. Keep its commitment, to give as --commitment afterwards: ${commitment}`,
    );
  const entries = new Entries();
  const { tickets } = entries;
  let hasGaps = false;
  for (let page = first; ; page = await read(page.next)) {
    for (const { ticket, quantity, position } of page.items) {
      entries.add(ticket, quantity);
      hasGaps ||= position !== tickets.length;
    }
    if (page.next === null) break;
  }

  const position = tickets.indexOf(flags.ticket ?? 0) + 1 || null;
  const problems = [
    await objectToDraw(flags.commitment?.toLowerCase() ?? commitment, seed, entries),
    (hasGaps || tickets.length !== entrants) && 'The list has gaps.',
    flags.ticket !== undefined && position === null && `Ticket ${flags.ticket} is not in the draw.`,
  ].filter(Boolean);
  const ok = problems.length === 0;
  print(flags, { ok, problems, commitment, seed, entrants, position }, () => [
    ['Commitment', flags.commitment ? commitment : `${commitment} (as the server gives it now)`],
    ['Seed', seed],
    ['Entries', tickets.length],
    ...(position ? [[`Ticket ${flags.ticket}`, `position ${position}`]] : []),
    ['Verdict', ok ? 'ok: this is the order that the seed gives' : problems.join(' ')],
  ]);
  if (!ok) process.exitCode = 1;
}

export function addDrawCommand(program: Command): void {
  program
    .command('draw')
    .description('check a draw')
    .command('verify <sale>')
    .description('recompute the order from public data, with no token; exits with 1 if it differs')
    .addOption(serverOption())
    .option(
      '--commitment <hex>',
      'the one that you saw before the draw',
      matching(/^[\da-f]{64}$/i, 'It must be 64 hex digits.'),
    )
    .option('--ticket <n>', 'your own, to find it in the list', integer(1, Number.MAX_SAFE_INTEGER))
    .option('--json', 'print JSON instead of a table')
    .action(verify);
}
