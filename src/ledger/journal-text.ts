import { isOrderEntry, type JournalEntry, type OrderEntry } from '../domain/journal.js';

/** An entry that differs from the last full one before it only in these. Nearly all in a large commit do. */
type Short = [orderId: string, buyerId: string, quantity: number, key?: string];

function isLike(entry: OrderEntry, model: OrderEntry): boolean {
  return (
    entry.type === model.type &&
    entry.from === model.from &&
    entry.unitAmount === model.unitAmount &&
    entry.actor === model.actor
  );
}

/** A commit's entries as the journal stores them. Written out in full, they would be as long as the orders' rows. */
export function writeEntries(entries: JournalEntry[]): string {
  let model: OrderEntry | undefined;
  const parts = entries.map((entry): JournalEntry | Short => {
    if (!isOrderEntry(entry)) return entry;
    const { orderId, buyerId, quantity, key } = entry;
    if (model && isLike(entry, model)) return key ? [orderId, buyerId, quantity, key] : [orderId, buyerId, quantity];
    model = entry;
    return entry;
  });
  return JSON.stringify(parts);
}

export function readEntries(text: string): JournalEntry[] {
  let model: OrderEntry;
  return (JSON.parse(text) as (JournalEntry | Short)[]).map((part) => {
    if (Array.isArray(part)) {
      const [orderId, buyerId, quantity, key] = part;
      const { type, unitAmount, from, actor } = model;
      return { type, orderId, buyerId, quantity, unitAmount, from, key, actor };
    }
    if (isOrderEntry(part)) model = part;
    return part;
  });
}
