const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g;

/** A token's numeric claim as it was written. JSON.parse would round a 64-bit id, and so merge buyers. */
export function digitsOf(json: string, claim: string): string | undefined {
  const text = JSON.parse(json.replace(STRING_OR_NUMBER, (all, number) => (number ? `"${number}"` : all)))[claim];
  return /^-?\d+$/.test(text) ? text : undefined;
}
