import Type from 'typebox';
import { isBuyerId, MAX_BUYER_ID_BYTES } from '../../domain/ids.js';
import { Refusal } from '../../domain/refusal.js';
import type { Api } from '../api.js';
import type { BuyerTokens } from '../buyer-tokens.js';
import { BuyerId, Strict, Text, Time, viewTime } from '../schemas/common.js';
import { ADMIN } from './admin-sales.js';

const HOUR_SECONDS = 3600;
const response = { 200: Type.Object({ token: Type.String(), expiresAt: Time }) };

function issue(tokens: BuyerTokens, field: string, buyerId: string, ttlSeconds: number) {
  if (!isBuyerId(buyerId)) {
    return new Refusal('invalid_request', `${field} must be valid text of at most ${MAX_BUYER_ID_BYTES} bytes.`);
  }
  const { token, expiresAt } = tokens.sign(buyerId, ttlSeconds);
  return { token, expiresAt: viewTime(expiresAt) };
}

export function adminTokenRoute(api: Api, tokens: BuyerTokens): void {
  const body = Strict({
    buyerId: BuyerId,
    ttlSeconds: Type.Optional(Type.Integer({ minimum: 1, maximum: 30 * 24 * HOUR_SECONDS, default: HOUR_SECONDS })),
  });
  api.post(
    '/v1/admin/buyer-tokens',
    { schema: { ...ADMIN, summary: 'Issue a buyer token', body, response } },
    async ({ body }) => issue(tokens, 'buyerId', body.buyerId, body.ttlSeconds ?? HOUR_SECONDS),
  );
}

export function demoSignInRoute(api: Api, tokens: BuyerTokens): void {
  api.post(
    '/v1/demo/sign-in',
    {
      schema: { tags: ['Public'], summary: 'Sign in by name (demo only)', body: Strict({ name: Text(60) }), response },
    },
    async ({ body }) => issue(tokens, 'name', body.name, 24 * HOUR_SECONDS),
  );
}
