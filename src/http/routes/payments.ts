import Type from 'typebox';
import { DEVICES } from '../../domain/payment.js';
import { Refusal } from '../../domain/refusal.js';
import type { Engine } from '../../engine/engine.js';
import type { Payments } from '../../payments/payments.js';
import type { Api } from '../api.js';
import { takeRawBodies } from '../raw-bodies.js';
import { Strict, Text, viewTime } from '../schemas/common.js';
import { WayToPay } from '../schemas/order.js';
import { BUYER, inSale, OwnOrderParams } from './buyer-orders.js';

export interface Addresses {
  publicUrl?: string | undefined;
  /** The shop's own origins, to which a buyer may be sent back. */
  shopOrigins: string[];
}

/** Stripe's events carry whole objects, also those of other systems on the account. */
const MAX_NOTICE_BYTES = 1_048_576;

const Wish = Strict({
  provider: Type.Optional(Text(32, "One of the sale's `payWith`. The default is the first.")),
  device: Type.Optional(Type.Enum(DEVICES, { type: 'string', description: 'The default follows the User-Agent' })),
  returnUrl: Type.Optional(Text(256, "Where the buyer goes afterwards. The default is the buyer's page.")),
});

export function checkoutRoute(
  api: Api,
  { catalog, ownOrders }: Pick<Engine, 'catalog' | 'ownOrders'>,
  { checkouts }: Payments,
  addresses: Addresses,
): void {
  api.post(
    '/v1/sales/:saleId/orders/:orderId/payment',
    {
      schema: {
        ...BUYER,
        summary: 'Get a way to pay for an own hold',
        params: OwnOrderParams,
        body: Wish,
        response: { 200: WayToPay },
      },
    },
    async (request) => {
      const { body, headers, params, buyerId } = request;
      // Only the sandbox runs without a public address.
      const baseUrl = addresses.publicUrl ?? `${request.protocol}://${request.host}`;
      const returnUrl = URL.parse(body.returnUrl ?? `${baseUrl}/?sale=${params.saleId}`);
      if (!returnUrl || ![URL.parse(baseUrl)?.origin, ...addresses.shopOrigins].includes(returnUrl.origin)) {
        return new Refusal(
          'invalid_request',
          'returnUrl must be at the origin of --public-url or --login-url, or one named in --cors-origin.',
        );
      }
      const order = await inSale(catalog, params.saleId, (sale) => ownOrders.getToPay(sale, buyerId, params.orderId));
      if (order instanceof Refusal) return order;

      const device = body.device ?? (/Mobi/.test(headers['user-agent'] ?? '') ? 'mobile' : 'desktop');
      const payment = await checkouts.open(order, {
        provider: body.provider,
        device,
        buyerIp: request.ip,
        baseUrl,
        returnUrl: returnUrl.href,
      });
      if (payment instanceof Refusal) return payment;
      const { id: paymentId, provider, amount, checkout } = payment;
      return {
        paymentId,
        provider,
        type: checkout?.type,
        url: checkout?.url,
        amount,
        expiresAt: viewTime(order.expiresAt),
      };
    },
  );
}

/** Needs a scope of its own: a signature is over the bytes as they came. */
export function noticeRoute(api: Api, { providers, notices }: Payments): void {
  const bytesOf = takeRawBodies(api);
  api.post(
    '/v1/payments/:provider/notify',
    {
      bodyLimit: MAX_NOTICE_BYTES,
      schema: {
        tags: ['Public'],
        summary: "Take a payment provider's signed notice",
        params: Type.Object({ provider: Type.String() }),
      },
    },
    async ({ params, body, headers }, reply) => {
      const provider = providers.get(params.provider);
      if (!provider) return new Refusal('not_found', 'No such payment provider is set up.');
      const answer = await notices.receive(provider, bytesOf(body), headers);
      return reply.code(answer.status).type(answer.type).send(answer.body);
    },
  );
}
