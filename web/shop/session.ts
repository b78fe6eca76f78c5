import { Store } from '../common/store.js';

interface Session {
  token: string;
  /** Tells this buyer's notes from those of the last one to use this browser. */
  id: string;
  name: string | undefined;
}

const TOKEN = 'doorbuster.token';

function sessionOf(token: string | null): Session | null {
  try {
    const payload = atob(token?.split('.')[1]?.replace(/-/g, '+').replace(/_/g, '/') ?? '');
    const { sub, name } = JSON.parse(new TextDecoder().decode(Uint8Array.from(payload, (char) => char.charCodeAt(0))));
    const shown = [name, sub].find((claim) => typeof claim === 'string');
    // As written, since a long numeric id would lose digits.
    return { token: String(token), id: /"sub" *: *("[^"]*"|\d+)/.exec(payload)?.[1] ?? '', name: shown };
  } catch {
    return null;
  }
}

export const session = new Store(sessionOf(localStorage.getItem(TOKEN)));

export function signIn(token: string): void {
  localStorage.setItem(TOKEN, token);
  session.set(sessionOf(token));
}

export function signOut(): void {
  localStorage.removeItem(TOKEN);
  session.set(null);
}

/** The shop hands the token over in the fragment, which no server sees. It is taken out of the history at once. */
export function takeTokenFromAddress(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  history.replaceState(null, '', location.pathname + location.search);
  signIn(token);
}

/** What the page remembers of this buyer in one sale. A buyer with no note has nothing to ask the server about. */
export interface Note {
  /** A click that has had no final answer. */
  click?: { key: string; quantity: number; at: number };
  /** The sign-in under which the sale was last opened here. */
  seenAs?: string;
  hasOrders?: boolean;
  inLine?: boolean;
}

const noteName = (saleId: string) => `doorbuster.note.${saleId}.${session.value?.id}`;

export function readNote(saleId: string): Note {
  return JSON.parse(localStorage.getItem(noteName(saleId)) ?? '{}');
}

export function writeNote(saleId: string, change: Note): void {
  localStorage.setItem(noteName(saleId), JSON.stringify({ ...readNote(saleId), ...change }));
}
