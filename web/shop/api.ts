import type { Page } from '../common/views.js';
import { session, signOut } from './session.js';

const BASE = document.querySelector<HTMLMetaElement>('meta[name=doorbuster-api]')?.content ?? '.';
const TIMEOUT_MS = 15_000;

/** `code` is the API's, or `offline` when no answer came from it. */
export class Problem extends Error {
  constructor(
    readonly code: string,
    readonly retryAfterMs = 0,
  ) {
    super(code);
  }
}

async function send<Reply>(path: string, init: RequestInit): Promise<Reply> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
  const response = await fetch(apiUrl(path), { ...init, signal: timeout.signal }).catch(() => undefined);
  // A proxy's error page is not JSON.
  const body = await response?.json().catch(() => undefined);
  clearTimeout(timer);
  if (response?.ok && body) return body;
  throw new Problem(body?.code ?? 'offline', Number(response?.headers.get('retry-after')) * 1000 || 0);
}

/** Without the token, so that any cache on the way may answer. */
export function getPublic<Reply>(path: string): Promise<Reply> {
  return send(path, {});
}

export async function asBuyer<Reply>(
  method: string,
  path: string,
  body?: object,
  headers?: Record<string, string>,
): Promise<Reply> {
  const all = { authorization: `Bearer ${session.value?.token}`, 'content-type': 'application/json', ...headers };
  try {
    return await send(path, { method, headers: all, body: body && JSON.stringify(body) });
  } catch (error) {
    if (codeOf(error) === 'unauthorized') signOut();
    throw error;
  }
}

export async function allPages<Item>(path: string, get: (path: string) => Promise<Page<Item>>): Promise<Item[]> {
  const items: Item[] = [];
  for (let after = ''; ; ) {
    const page = await get(`${path}${path.includes('?') ? '&' : '?'}limit=1000${after}`);
    items.push(...page.items);
    if (page.next === null) return items;
    after = `&after=${page.next}`;
  }
}

export const linePath = (saleId: string) => `/sales/${saleId}/line`;
export const apiUrl = (path: string) => `${BASE}/v1${path}`;
export const codeOf = (error: unknown) => (error instanceof Problem ? error.code : 'offline');
export const orderPath = ({ saleId, id }: { saleId: string; id: string }) => `/sales/${saleId}/orders/${id}`;
