import type { IncomingMessage, ServerResponse } from 'node:http';
import type { BuyerTokens } from '../auth/buyer-tokens.js';
import type { Eligibility } from '../auth/eligibility.js';
import { Purchase } from '../contract/schemas/order.js';
import type { Buyer } from '../domain/eligibility.js';
import { NO_SUCH_SALE, Refusal, UNAVAILABLE } from '../domain/refusal.js';
import { isDeleted, isShown, type Sale } from '../domain/sale.js';
import type { Answer } from '../engine/buying/purchase.js';
import type { Engine } from '../engine/engine.js';
import type { Contacts } from '../mail/contacts.js';
import { Replies } from './front/replies.js';
import { bearerToken, idempotencyKey, passOf, preferredWaitMs, prefersAsync } from './headers.js';
import { parseJsonBody } from './json-body.js';
import { type RequestError, tooLarge, writeProblem } from './problems.js';
import { repeatingJson } from './repeating-json.js';
import { TokenBucket } from './token-bucket.js';
import { bodyReader } from './validation.js';
import { viewOrder } from './views/order.js';

const MAX_PURCHASE_BYTES = 4096;
const USUAL_WAIT_MS = 2000;
const JSON_TYPE = 'application/json; charset=utf-8';
const STATUSES = { placed: 201, repeated: 200, queued: 202 };
const writeJson = repeatingJson();
const NO_TOKEN = new Refusal('unauthorized');
const TOO_FAST = new Refusal('rate_limited');
const TOO_LARGE = new Refusal('too_large', tooLarge(MAX_PURCHASE_BYTES));

const readBody = bodyReader(Purchase);

interface Call {
  request: IncomingMessage;
  response: ServerResponse;
  saleId: string;
  buyer: Buyer;
}

/**
 * The one call that the crowd makes. It works on Node's own request and response, and with callbacks, because a
 * framework's objects and promises would cost more than refusing a buyer does.
 */
export class PurchaseHandler {
  readonly #bucket: TokenBucket | undefined;
  readonly #replies: Replies;
  readonly #prefix: string;
  readonly #contacts: Contacts | undefined;

  constructor(
    private readonly engine: Pick<Engine, 'activity' | 'buying' | 'catalog' | 'monitor'>,
    private readonly tokens: Pick<BuyerTokens, 'verify'>,
    private readonly eligibility: Pick<Eligibility, 'refuse'>,
    {
      maxRate,
      replies = new Replies(),
      prefix = '',
      contacts,
    }: { maxRate?: number | undefined; replies?: Replies; prefix?: string; contacts?: Contacts | undefined } = {},
  ) {
    this.#replies = replies;
    this.#prefix = prefix;
    this.#contacts = contacts;
    this.#bucket = maxRate === undefined ? undefined : new TokenBucket(maxRate);
  }

  handle(request: IncomingMessage, response: ServerResponse, saleId: string): void {
    const refusal = this.#refuseAnyone(request, saleId);
    if (refusal) {
      this.#refuse({ response, saleId }, refusal);
      return;
    }
    const token = bearerToken(request);
    const buyer = token ? this.tokens.verify(token) : NO_TOKEN;
    if (buyer instanceof Promise) void buyer.then((late) => this.#receive(request, response, saleId, late));
    else this.#receive(request, response, saleId, buyer);
  }

  #refuseAnyone({ headers }: IncomingMessage, saleId: string): Refusal | undefined {
    if (this.#bucket && !this.#bucket.take()) return TOO_FAST;
    if (Number(headers['content-length']) > MAX_PURCHASE_BYTES) return TOO_LARGE;
    // A request with a key may be a winner's retry.
    if (headers['idempotency-key'] !== undefined) return undefined;
    const sale = this.engine.catalog.get(saleId);
    const code = sale && isShown(sale) ? this.engine.buying.refuseLocally(sale) : undefined;
    return code && new Refusal(code);
  }

  #receive(request: IncomingMessage, response: ServerResponse, saleId: string, buyer: Buyer | Refusal): void {
    if (buyer instanceof Refusal) {
      this.#refuse({ response, saleId }, buyer);
      return;
    }
    const call = { request, response, saleId, buyer };
    const { headers } = request;
    if (!(Number(headers['content-length']) > 0 || headers['transfer-encoding'])) {
      this.#find(call, {});
      return;
    }
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_PURCHASE_BYTES) chunks.push(chunk);
      else if (!response.headersSent) this.#refuse(call, TOO_LARGE);
    });
    request.on('end', () => size <= MAX_PURCHASE_BYTES && this.#parse(call, Buffer.concat(chunks, size)));
  }

  #parse(call: Call, bytes: Buffer): void {
    let body: Purchase;
    try {
      body = readBody(parseJsonBody(call.request, bytes));
    } catch (error) {
      this.#refuse(call, new Refusal('invalid_request', (error as RequestError).message));
      return;
    }
    this.#find(call, body);
  }

  #find(call: Call, body: Purchase): void {
    const { catalog } = this.engine;
    const known = catalog.get(call.saleId);
    if (known && !isDeleted(known)) {
      this.#buy(call, known, body);
      return;
    }
    catalog.find(call.saleId).then(
      (sale) => (sale ? this.#buy(call, sale, body) : this.#refuse(call, NO_SUCH_SALE)),
      () => this.#refuse(call, UNAVAILABLE),
    );
  }

  #buy(call: Call, sale: Sale, { quantity = 1, unitAmount }: Purchase): void {
    const { request, buyer } = call;
    const key = idempotencyKey(request);
    if (key instanceof Refusal) {
      this.#refuse(call, key);
      return;
    }
    const purchase = {
      buyerId: buyer.id,
      quantity,
      unitAmount,
      idempotencyKey: key,
      waitMs: preferredWaitMs(request, USUAL_WAIT_MS),
      refusal: this.eligibility.refuse(sale, buyer, passOf(request)),
    };
    void this.engine.buying.buy(sale, purchase).then((answer) => this.#answer(call, sale, answer));
  }

  #answer({ request, response, buyer }: Call, sale: Sale, answer: Answer): void {
    if (answer instanceof Refusal) {
      // A draft does not exist for buyers, though one who won before it was hidden can still retry.
      const refusal = isShown(sale) || answer.code === 'unavailable' ? answer : NO_SUCH_SALE;
      this.#refuse({ response, saleId: sale.id }, refusal);
      return;
    }
    const { kind, order } = answer;
    this.engine.monitor.answered(kind);
    const body = writeJson(viewOrder(order));
    const location = `${this.#prefix}/v1/sales/${order.saleId}/orders/${order.id}`;
    const headers = [
      'content-type',
      JSON_TYPE,
      'content-length',
      String(Buffer.byteLength(body)),
      'location',
      location,
    ];
    if (kind === 'queued' && prefersAsync(request)) headers.push('preference-applied', 'respond-async');
    this.#replies.send(response, STATUSES[kind], headers, body);
    const placedId = kind === 'placed' ? order.id : undefined;
    this.#contacts?.noteLater(sale, buyer, request.headers['accept-language'], placedId);
  }

  #refuse({ response, saleId }: Pick<Call, 'response' | 'saleId'>, refusal: Refusal): void {
    this.engine.monitor.answered(refusal.code);
    this.engine.activity.refused(saleId, refusal.code);
    writeProblem(this.#replies, response, refusal);
  }
}
