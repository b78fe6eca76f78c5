import { isBuyerId, MAX_BUYER_ID_BYTES } from '../../domain/ids.js';
import { Refusal } from '../../domain/refusal.js';
import type { BuyerTokens } from '../buyer-tokens.js';
import type { Router } from '../router.js';
import { viewTime } from '../views/common.js';

const HOUR_SECONDS = 3600;

function issue(tokens: BuyerTokens, field: string, buyerId: string, ttlSeconds: number) {
  if (!isBuyerId(buyerId)) {
    return new Refusal('invalid_request', `${field} must be valid text of at most ${MAX_BUYER_ID_BYTES} bytes.`);
  }
  const { token, expiresAt } = tokens.sign(buyerId, ttlSeconds);
  return { token, expiresAt: viewTime(expiresAt) };
}

export function adminTokenRoute(router: Router, tokens: BuyerTokens): void {
  router.add('createBuyerToken', ({ body }) => issue(tokens, 'buyerId', body.buyerId, body.ttlSeconds ?? HOUR_SECONDS));
}

export function demoSignInRoute(router: Router, tokens: BuyerTokens): void {
  router.add('signInToDemo', ({ body }) => issue(tokens, 'name', body.name, 24 * HOUR_SECONDS));
}
