type Fields = Record<string, unknown>;

interface Written {
  name: string;
  value: unknown;
  /** If the value was an object, what was in it. */
  inner: [string, unknown][] | undefined;
  text: string;
}

const isObject = (value: unknown): value is Fields => typeof value === 'object' && value !== null;

/** An object counts as the same only if it is flat, since what is deeper in it may have changed. */
function isSame({ value: before, inner }: Written, value: unknown): boolean {
  if (!isObject(value)) return value === before;
  if (!inner || value.constructor !== (before as Fields).constructor) return false;
  let i = 0;
  for (const name in value) {
    const field = inner[i++];
    if (field?.[0] !== name || field[1] !== value[name] || isObject(field[1])) return false;
  }
  return i === inner.length;
}

/**
 * `JSON.stringify` for plain data that mostly repeats, as the orders of a batch do. A field's text is used again only
 * when its value is the same, so nothing of one buyer's reply can reach another's.
 */
export function repeatingJson(): (view: Fields) => string {
  const last: Written[] = [];
  return (view) => {
    let json = '{';
    let i = 0;
    for (const name in view) {
      const value = view[name];
      if (value === undefined) continue;
      let field = last[i];
      if (field?.name !== name || !isSame(field, value)) {
        const text = `${i === 0 ? '' : ','}"${name}":${JSON.stringify(value)}`;
        field = { name, value, inner: isObject(value) ? Object.entries(value) : undefined, text };
        last[i] = field;
      }
      json += field.text;
      i++;
    }
    return `${json}}`;
  };
}
