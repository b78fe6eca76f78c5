import type { SignedOrders } from '../../auth/signed-orders.js';
import { type Checkout, SHOP } from '../../domain/payment.js';
import { NO_SUCH_SALE, Refusal } from '../../domain/refusal.js';
import type { Engine } from '../../engine/engine.js';
import type { Contacts } from '../../mail/contacts.js';
import type { Payments } from '../../payments/payments.js';
import { whereabouts } from '../devices.js';
import { buyerOf } from '../guards.js';
import { takeRawBodies } from '../raw-bodies.js';
import type { Router } from '../router.js';
import { viewTime } from '../views/common.js';
import { inSale } from './buyer-orders.js';

export interface Addresses {
  publicUrl?: string | undefined;
  /** The shop's own origins, to which a buyer may be sent back. */
  shopOrigins: string[];
}

/** Stripe's events carry whole objects, also those of other systems on the account. */
const MAX_NOTICE_BYTES = 1_048_576;

export function checkoutRoute(
  router: Router,
  { catalog, ownOrders }: Pick<Engine, 'catalog' | 'ownOrders'>,
  { checkouts }: Payments,
  signedOrders: SignedOrders,
  addresses: Addresses,
  contacts: Contacts | undefined,
): void {
  router.add('pay', async (request) => {
    const { body, params, buyerId } = request;
    // Only the sandbox runs without a public address.
    const baseUrl = addresses.publicUrl ?? `${request.protocol}://${request.host}`;
    const returnUrl = URL.parse(body.returnUrl ?? `${baseUrl}/?sale=${params.saleId}`);
    const { shopOrigins } = addresses;
    // Where any site may call, the buyer goes back to the one that did.
    const origins = [URL.parse(baseUrl)?.origin, ...shopOrigins, shopOrigins.includes('*') && request.headers.origin];
    if (!returnUrl?.protocol.startsWith('http') || !origins.includes(returnUrl.origin)) {
      return new Refusal(
        'invalid_request',
        'returnUrl must be at the origin of --public-url or --login-url, or one named in --cors-origin.',
      );
    }
    const order = await inSale(catalog, params.saleId, (sale) => ownOrders.getToPay(sale, buyerId, params.orderId));
    if (order instanceof Refusal) return order;
    const sale = catalog.get(params.saleId);
    if (!sale) return NO_SUCH_SALE;
    const { terms } = sale;
    // A crash just after the purchase loses the address that came with it.
    if (order.status === 'held') contacts?.noteLater(sale, buyerOf(request), request.headers['accept-language']);

    const answer = await checkouts.open(order, terms, {
      provider: body.provider,
      ...whereabouts(request, body.device),
      buyerIp: request.ip,
      baseUrl,
      returnUrl: returnUrl.href,
    });
    if (answer instanceof Refusal) return answer;
    const { payment, holdEndsAt } = answer;
    const { id: paymentId, provider, amount } = payment;
    const { type, url: stored, params: jsapi } = payment.checkout as Checkout;
    const url = provider === SHOP ? signedOrders.linkTo(terms, order, holdEndsAt, returnUrl.href) : stored;
    return { paymentId, provider, type, url, params: jsapi, amount, expiresAt: viewTime(holdEndsAt) };
  });
}

/** Must be added apart: a signature is over the bytes as they came. */
export function noticeRoute(router: Router, { providers, notices }: Payments): void {
  const bytesOf = takeRawBodies(router.api);
  router.add(
    'notifyOfPayment',
    async ({ params, body, headers }, reply) => {
      const provider = providers.get(params.provider);
      if (!provider) return new Refusal('not_found', 'No such payment provider is set up.');
      const answer = await notices.receive(provider, bytesOf(body), headers);
      reply.code(answer.status).type(answer.type);
      return answer.body;
    },
    { bodyLimit: MAX_NOTICE_BYTES },
  );
}
