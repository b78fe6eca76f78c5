export type * from '../contract/types.js';
export { solveChallenge } from './challenge.js';
export {
  type Args,
  type BuyerClient,
  type CallOptions,
  type Client,
  type ClientOptions,
  createBuyerClient,
  createClient,
  type Reply,
} from './client.js';
export { ServerClock } from './clock.js';
export { checkDraw, type DrawCheck, type DrawCheckOptions } from './draw.js';
export { DoorbusterError, type ErrorCode, isPassing } from './error.js';
export { allOf, pagesOf } from './paging.js';
export { newKey } from './retrying.js';
export { type SearchProgress, searchAllOrders } from './search.js';
export { SignedOrderError, verifyOrder } from './signed-order.js';
export { fetchTransport, type Transport, type TransportRequest, type TransportResponse } from './transport.js';
export { verifyWebhook, WebhookError, type WebhookHeaders } from './webhook.js';
