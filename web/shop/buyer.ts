import { type BuyerClient, fetchTransport, type Transport } from '../../src/client/index.js';
import { digitsOf } from '../../src/domain/token-claims.js';
import { clock, connect } from './api.js';

/** One sign-in. Whatever is shown of a buyer, or done for them, hangs on this and ends with it. */
export interface Buyer {
  id: string;
  name: string;
  email: string | undefined;
  token: string;
  expiresAt: number;
  client: BuyerClient;
  ended: AbortSignal;
}

export interface Session {
  buyer?: Buyer;
  /** Someone was signed in, and may have orders that cannot be shown until they sign in again. */
  hasLapsed?: boolean;
}

function readClaims(token: string, subjectClaim: string) {
  try {
    const payload = atob(token.split('.')[1]?.replace(/-/g, '+').replace(/_/g, '/') ?? '');
    const json = new TextDecoder().decode(Uint8Array.from(payload, (char) => char.charCodeAt(0)));
    const claims = JSON.parse(json);
    // The demo's own tokens always use `sub`.
    const claim = subjectClaim in claims ? subjectClaim : 'sub';
    const id = typeof claims[claim] === 'number' ? digitsOf(json, claim) : claims[claim];
    const name = typeof claims.name === 'string' ? claims.name : id;
    return typeof id === 'string' ? { id, name, email: claims.email, expiresAt: claims.exp * 1000 } : undefined;
  } catch {
    return undefined;
  }
}

export function sessionOf(token: string, subjectClaim: string, ended: AbortSignal, onRefused: () => void): Session {
  const claims = readClaims(token, subjectClaim);
  if (!claims || !(claims.expiresAt > clock.now())) return { hasLapsed: true };
  const transport: Transport = async (request) => {
    const response = await fetchTransport(request);
    if (response.status === 401) onRefused();
    return response;
  };
  return { buyer: { ...claims, token, ended, client: connect({ token, transport, signal: ended }) } };
}
