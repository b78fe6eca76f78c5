import { isStorable } from '../domain/ids.js';
import type { WithHeaders } from './headers.js';
import { RequestError } from './problems.js';

export const MAX_BODY_BYTES = 65_536;
const MAX_DEPTH = 16;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Finds what JSON can say but the ledger cannot keep as it was meant. */
function checkValue(value: unknown, path: string, depth: number): void {
  if (typeof value === 'string' && !isStorable(value)) {
    throw new RequestError(`${path} holds a NUL character or half of a surrogate pair.`);
  }
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new RequestError(`${path} is a number beyond 2^53, which would lose digits. Send an id as a string.`);
  }
  if (typeof value !== 'object' || value === null) return;
  if (depth === MAX_DEPTH) throw new RequestError(`The body is nested more than ${MAX_DEPTH} levels deep.`);
  for (const [name, inner] of Object.entries(value)) {
    if (name === '__proto__' || !isStorable(name))
      throw new RequestError(`${path} has a field name that is not allowed.`);
    checkValue(inner, depth === 0 ? name : `${path}.${name}`, depth + 1);
  }
}

/** An empty body is an empty object, whatever its Content-Type. */
export function parseJsonBody(request: WithHeaders, bytes: Buffer): unknown {
  if (bytes.length === 0) return {};
  if (!/^application\/([\w.-]+\+)?json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
    throw new RequestError('Send the body as JSON, with the header "Content-Type: application/json".');
  }
  let body: unknown;
  try {
    body = JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new RequestError(`The body is not valid JSON in UTF-8: ${(error as Error).message}`);
  }
  if (typeof body !== 'object' || body === null || Array.isArray(body)) {
    throw new RequestError('The body must be a JSON object.');
  }
  checkValue(body, 'The body', 0);
  return body;
}
