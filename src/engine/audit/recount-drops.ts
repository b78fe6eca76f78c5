import { setImmediate as nextTurn } from 'node:timers/promises';
import { commitmentTo, sha256 } from '../../domain/draw.js';
import { canServe, isDrawDue, isInLine } from '../../domain/line.js';
import { chunksOf } from '../../domain/page.js';
import type { Sale } from '../../domain/sale.js';
import { Entries, objectToDraw } from '../../domain/shuffle.js';
import type { Reads } from '../../ledger/reads.js';
import type { Report } from './report.js';

const OVERDUE_MS = 30_000;
/** How long a draw may take for each entry before the audit calls it stuck. It is several times the usual. */
const MS_AN_ENTRY = 0.2;

export async function recountGroup(
  read: Reads,
  { terms: { groupId } }: Sale,
  buyerIds: Iterable<string>,
  report: Report,
): Promise<void> {
  if (!groupId) return;
  for (const some of chunksOf(buyerIds, 1000)) {
    for (const buyerId of await read.overGroupLimit(groupId, some))
      report(`Buyer ${JSON.stringify(buyerId)} is over the limit of group ${groupId}.`);
  }
}

/** Returns the entries to the sale's draw, in the order of the line. */
export async function recountLine(read: Reads, sale: Sale, report: Report): Promise<Entries> {
  const { line, head, id } = sale;
  const now = await read.now();
  const drawnBy = (line.draw?.closedAt ?? sale.terms.startsAt) + OVERDUE_MS + line.size * MS_AN_ENTRY;
  if ((isDrawDue(sale, now) && now > drawnBy) || (canServe(sale, now) && canServe(sale, now - OVERDUE_MS))) {
    const [last] = await read.commitsAfter(id, head.seq - 1);
    if ((last?.at ?? 0) < now - OVERDUE_MS)
      report('The line is waiting for its draw or for units that are free. Check that a worker is running.');
  }

  const entries = new Entries();
  let size = 0;
  for (let after: string | null | undefined; after !== null && line.places > 0; ) {
    const page = await read.line.list(id, { limit: 1000, after });
    const orders = await read.orders.byClaim(page.items.flatMap(({ orderId }) => orderId ?? []));
    for (const entry of page.items) {
      const { place, status, ticket, quantity, buyerId, orderId } = entry;
      if (isInLine(entry)) size++;
      else if (size > 0 && status !== 'left') report(`Place ${place} of the line had its turn before an earlier one.`);
      if (status === 'served' && orders.get(orderId ?? '')?.buyerId !== buyerId)
        report(`Place ${place} of the line was served, but has no order.`);
      if (ticket !== null) entries.add(ticket, quantity);
    }
    after = page.next;
    await nextTurn();
  }
  if (size !== line.size) report(`The line has ${size} buyers, but the sale says ${line.size}.`);
  return entries;
}

export async function checkDraw({ line }: Sale, entries: Entries, report: Report): Promise<void> {
  if (!line.draw?.drawnAt) return;
  const { tickets } = entries;
  const { seed, entrants } = line.draw;
  const objection =
    tickets.length === entrants
      ? await objectToDraw(commitmentTo(seed), seed, entries, sha256)
      : `It had ${entrants} entries, and ${tickets.length} are left.`;
  if (objection) report(`The draw does not check out. ${objection}`);
}
