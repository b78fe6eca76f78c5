import { type Client, fetchTransport, type PageConfig, type Transport } from '../../src/client/index.js';
import { digitsOf } from '../../src/domain/claims.js';
import { inBrowser } from '../common/storage.js';
import { Store } from '../common/store.js';
import { clock, connect } from './api.js';
import { keepDraftsOf } from './drafts.js';

/** One sign-in. Whatever is shown of a buyer, or done for them, hangs on this and ends with it. */
export interface Buyer {
  id: string;
  name: string;
  token: string;
  expiresAt: number;
  client: Client;
  ended: AbortSignal;
}

interface Session {
  buyer?: Buyer;
  /** Someone was signed in, and may have orders that cannot be shown until they sign in again. */
  hasLapsed?: boolean;
}

/** Stored in place of a token that the server has refused. */
const REFUSED = 'refused';

export const session = new Store<Session>({});
export const config = new Store<PageConfig | undefined>(undefined);
let followed: string | null | undefined;
let ending = new AbortController();

function readClaims(token: string, subjectClaim: string) {
  try {
    const payload = atob(token.split('.')[1]?.replace(/-/g, '+').replace(/_/g, '/') ?? '');
    const json = new TextDecoder().decode(Uint8Array.from(payload, (char) => char.charCodeAt(0)));
    const claims = JSON.parse(json);
    // The demo's own tokens always use `sub`.
    const claim = subjectClaim in claims ? subjectClaim : 'sub';
    const id = typeof claims[claim] === 'number' ? digitsOf(json, claim) : claims[claim];
    const name = typeof claims.name === 'string' ? claims.name : id;
    return typeof id === 'string' ? { id, name, expiresAt: claims.exp * 1000 } : undefined;
  } catch {
    return undefined;
  }
}

function sessionOf(token: string, subjectClaim: string, ended: AbortSignal): Session {
  const claims = readClaims(token, subjectClaim);
  if (!claims || !(claims.expiresAt > clock.now())) return { hasLapsed: true };
  const transport: Transport = async (request) => {
    const response = await fetchTransport(request);
    // Another tab may have stored a newer token.
    if (response.status === 401 && inBrowser.get('token') === token) storeToken(REFUSED);
    return response;
  };
  return { buyer: { ...claims, token, ended, client: connect({ token, transport, signal: ended }) } };
}

/** The stored token alone says who is signed in, so that all tabs agree. */
function follow(): void {
  const token = inBrowser.get('token');
  const isOver = (session.value.buyer?.expiresAt ?? Infinity) <= clock.now();
  if (!config.value || (token === followed && !isOver)) return;
  ending.abort();
  ending = new AbortController();
  followed = token;
  const next = token === null ? {} : sessionOf(token, config.value.subjectClaim, ending.signal);
  if (!next.hasLapsed) keepDraftsOf(next.buyer?.id);
  session.set(next);
}

function storeToken(token: string | null): void {
  inBrowser.set('token', token);
  follow();
}

export const signIn = (token: string) => storeToken(token);
export const signOut = () => storeToken(null);

/** The shop hands the token over in the fragment, which no server sees. It is taken out of the history at once. */
function takeTokenFromAddress(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  history.replaceState(null, '', location.pathname + location.search);
  signIn(token);
}

/** Nobody is signed in until `config` is set, which must wait for the server's clock. */
export function watchSession(): void {
  takeTokenFromAddress();
  addEventListener('hashchange', takeTokenFromAddress);
  config.subscribe(follow);
  // A tab that was frozen, or kept for the Back button, has heard of no change.
  for (const event of ['storage', 'pageshow', 'visibilitychange', 'click', 'submit']) {
    addEventListener(event, follow, true);
  }
  setInterval(follow, 1000);
}
