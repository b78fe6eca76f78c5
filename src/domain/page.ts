export interface PageQuery {
  limit: number;
  /** The `next` of the page before. */
  after?: string | undefined;
}

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

/** Makes a page from up to `limit + 1` rows. The extra row only shows that there is more. */
export function pageOf<Row, Item>(
  rows: Row[],
  limit: number,
  toItem: (row: Row) => Item,
  toCursor: (row: Row) => string,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(toItem), next: last === undefined ? null : toCursor(last) };
}

export function* chunksOf<Item>(items: Iterable<Item>, size: number): Generator<Item[]> {
  const chunk: Item[] = [];
  for (const item of items) if (chunk.push(item) === size) yield chunk.splice(0);
  if (chunk.length > 0) yield chunk;
}

export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

export function groupBy<Key, Item>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const lists = new Map<Key, Item[]>();
  for (const item of items) addTo(lists, keyOf(item), item);
  return lists;
}

/** Keeps no entry for a count that is back at zero. */
export function addCount<Key>(counts: Map<Key, number>, key: Key, change: number): void {
  const total = (counts.get(key) ?? 0) + change;
  if (total === 0) counts.delete(key);
  else counts.set(key, total);
}
