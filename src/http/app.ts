import Fastify, { type FastifyError, type FastifyInstance, type FastifyReply } from 'fastify';
import type { BuyerTokens } from '../auth/buyer-tokens.js';
import type { Eligibility } from '../auth/eligibility.js';
import type { EmailSignIn } from '../auth/email-sign-in.js';
import type { HandOffs } from '../auth/hand-offs.js';
import { Keys } from '../auth/keys.js';
import type { SignedOrders } from '../auth/signed-orders.js';
import { Refusal, UNAVAILABLE } from '../domain/refusal.js';
import type { Engine } from '../engine/engine.js';
import type { Events } from '../events/events.js';
import type { Mail } from '../mail/mail.js';
import type { Payments } from '../payments/payments.js';
import type { Sandbox } from '../payments/providers/sandbox.js';
import type { Monitor } from '../runtime/monitor.js';
import { Cors } from './front/cors.js';
import { createFront, type Front } from './front/front.js';
import { PageFiles } from './front/page-files.js';
import { Replies } from './front/replies.js';
import { UnsentReplies } from './front/slow-readers.js';
import { requireAdmin, requireBuyer } from './guards.js';
import { MAX_BODY_BYTES, parseJsonBody } from './json-body.js';
import { describeApi } from './openapi.js';
import { prefixOf } from './pages.js';
import { problemOf, RequestError, sendProblem, setProblemHead, tooLarge } from './problems.js';
import { PurchaseHandler } from './purchase-handler.js';
import { type RequestLog, requestLog } from './request-log.js';
import { Router } from './router.js';
import { blocklistRoutes, codeRoutes, keyRoutes } from './routes/admin-access.js';
import { adminEventRoutes } from './routes/admin-events.js';
import { exportRoutes } from './routes/admin-exports.js';
import { adminFinanceRoutes } from './routes/admin-finance.js';
import { adminGroupRoutes } from './routes/admin-groups.js';
import { importRoute } from './routes/admin-import.js';
import { adminOrderRoutes } from './routes/admin-orders.js';
import { adminSaleRoutes } from './routes/admin-sales.js';
import { buyerOrderRoutes, standingRoute } from './routes/buyer-orders.js';
import { buyerLineRoutes, drawRoute } from './routes/lines.js';
import { operationRoutes } from './routes/operations.js';
import { pageRoutes } from './routes/pages.js';
import { passRoutes } from './routes/passes.js';
import { checkoutRoute, noticeRoute } from './routes/payments.js';
import { publicSaleRoutes } from './routes/public-sales.js';
import { purchaseRoute, takePurchase } from './routes/purchase.js';
import { sandboxRoutes } from './routes/sandbox.js';
import { brandRoutes, erasureRoutes, mailRoutes, pictureRoutes } from './routes/seller.js';
import { signInRoutes } from './routes/sign-in.js';
import { adminTokenRoute, demoSignInRoute, handOffRoutes } from './routes/tokens.js';
import { limitTime } from './timeouts.js';
import { compileValidator } from './validation.js';

export interface AppOptions {
  version: string;
  adminToken: string;
  tokens: BuyerTokens;
  payments: Payments;
  handOffs: HandOffs;
  eligibility: Eligibility;
  signedOrders: SignedOrders;
  events: Events;
  sandbox: Sandbox;
  loginUrl?: string | undefined;
  mail?: Mail | undefined;
  emailSignIn?: EmailSignIn | undefined;
  hasSignIn: boolean;
  /** Signs the demo's sign-ins, with a key that no real deployment accepts. */
  demoTokens?: BuyerTokens | undefined;
  maxRate?: number | undefined;
  corsOrigins: string[];
  trustProxy?: string | undefined;
  publicUrl?: string | undefined;
}

const BUGS = [TypeError, RangeError, ReferenceError, SyntaxError];

function refusalFor(error: FastifyError, reply: FastifyReply, monitor: Monitor): Refusal {
  if (error instanceof RequestError) return new Refusal(error.refusal, error.message);
  if (error.statusCode === 413) {
    return new Refusal('too_large', tooLarge(reply.request.routeOptions.bodyLimit));
  }
  if (error.statusCode && error.statusCode < 500) return new Refusal('invalid_request', error.message);
  monitor.fault('request', error);
  // Whatever else a route throws comes from Redis or the database, and may pass.
  return new Refusal(BUGS.some((bug) => error instanceof bug) ? 'internal_error' : 'unavailable');
}

function createApi(monitor: Monitor, front: Front, log?: RequestLog, trustProxy?: string): FastifyInstance {
  const api = Fastify({
    trustProxy,
    // A buyer id of 255 bytes, each written as %XX.
    routerOptions: { maxParamLength: 765 },
    bodyLimit: MAX_BODY_BYTES,
    serverFactory: (route) => createFront(front, route),
    frameworkErrors: (error, _request, reply) =>
      sendProblem(reply as FastifyReply, new Refusal('invalid_request', error.message)),
  });

  api.decorateRequest('buyerId', '');
  api.decorateRequest('claims');
  api.decorateRequest('keyName', null);
  api.addHook('onRequest', limitTime);
  api.setValidatorCompiler(compileValidator);
  api.removeAllContentTypeParsers();
  api.addContentTypeParser('*', { parseAs: 'buffer' }, (request, bytes, done) => {
    let body: unknown;
    try {
      body = parseJsonBody(request, bytes as Buffer);
    } catch (error) {
      return done(error as Error);
    }
    done(null, body);
  });
  api.setNotFoundHandler((_request, reply) => sendProblem(reply, new Refusal('not_found')));
  api.setErrorHandler((error: FastifyError, _request, reply) => sendProblem(reply, refusalFor(error, reply, monitor)));
  api.addHook('preSerialization', (_request, reply, payload, done) => {
    if (!reply.hasHeader('cache-control')) reply.header('cache-control', 'no-store');
    if (!(payload instanceof Refusal)) return done(null, payload);
    setProblemHead(reply, payload);
    done(null, problemOf(payload));
  });
  const unsent = new UnsentReplies();
  api.addHook('onSend', (_request, reply, payload, done) => {
    if (reply.raw.destroyed || reply.raw.socket?.destroyed || unsent.admit(reply.raw, payload)) return done();
    setProblemHead(reply, UNAVAILABLE).removeHeader('etag').header('cache-control', 'no-store');
    done(null, JSON.stringify(problemOf(UNAVAILABLE)));
  });
  if (log) api.addHook('onResponse', async (request, reply) => log(reply.raw, request.routeOptions.url));
  return api;
}

function eitherOf(first: BuyerTokens, second: BuyerTokens): Pick<BuyerTokens, 'verify'> {
  return {
    verify(token) {
      const buyer = first.verify(token);
      return buyer instanceof Refusal ? second.verify(token) : buyer;
    },
  };
}

/** Builds the HTTP server without starting it. */
export async function buildApp(engine: Engine, options: AppOptions): Promise<FastifyInstance> {
  const { tokens, demoTokens, corsOrigins, payments, sandbox, publicUrl, loginUrl, eligibility, mail, emailSignIn } =
    options;
  const buyers = demoTokens ? eitherOf(demoTokens, tokens) : tokens;
  const prefix = prefixOf(publicUrl);
  const log = requestLog(engine.monitor.log, options.trustProxy);
  const replies = new Replies(new Cors(corsOrigins), log);
  const purchases = new PurchaseHandler(engine, buyers, eligibility, {
    maxRate: options.maxRate,
    replies,
    prefix,
    contacts: mail?.contacts,
  });
  const pages =
    engine.role === 'worker'
      ? undefined
      : new PageFiles(replies, engine, { isDemo: demoTokens !== undefined, publicUrl });
  const take: Front['take'] = (request, response) =>
    pages !== undefined && (takePurchase(purchases, request, response) || pages.take(request, response));
  const api = createApi(engine.monitor, { replies, prefix, take }, log, options.trustProxy);
  const keys = new Keys(engine, options.adminToken);
  const router = new Router(
    api,
    { buyer: requireBuyer(buyers), admin: requireAdmin(options.adminToken, keys) },
    prefix,
  );
  if (engine.role === 'worker') {
    operationRoutes(router, engine);
    return api;
  }

  await describeApi(api, options.version, publicUrl);
  const { subjectClaim } = tokens;
  pageRoutes(router, engine, {
    loginUrl: loginUrl ?? null,
    demo: demoTokens !== undefined,
    subjectClaim,
    emailSignIn: emailSignIn !== undefined,
    signInChallenge: emailSignIn?.needsChallenge ?? false,
    hasSignIn: options.hasSignIn,
  });

  operationRoutes(router, engine);
  publicSaleRoutes(router, engine, payments.providers);
  drawRoute(router, engine);
  if (demoTokens) demoSignInRoute(router, demoTokens);
  signInRoutes(router, emailSignIn);
  await router.apart((scope) => pictureRoutes(scope, engine));
  await router.apart((scope) => sandboxRoutes(scope.api, sandbox, demoTokens !== undefined));
  await router.apart((scope) => noticeRoute(scope, payments));

  const shopOrigins = loginUrl ? [...corsOrigins, new URL(loginUrl).origin] : corsOrigins;
  purchaseRoute(router, purchases);
  handOffRoutes(router, options.handOffs);
  standingRoute(router, engine, payments.providers, eligibility);
  passRoutes(router, engine, eligibility);
  buyerOrderRoutes(router, engine);
  buyerLineRoutes(router, engine, eligibility, mail?.contacts);
  checkoutRoute(router, engine, payments, options.signedOrders, { publicUrl, shopOrigins }, mail?.contacts);

  adminSaleRoutes(router, engine);
  adminOrderRoutes(router, engine, emailSignIn);
  brandRoutes(router, engine);
  mailRoutes(router, mail);
  erasureRoutes(router, engine, emailSignIn);
  adminFinanceRoutes(router, engine);
  adminGroupRoutes(router, engine);
  adminEventRoutes(router, engine, options.events);
  codeRoutes(router, engine, options.adminToken);
  blocklistRoutes(router, engine);
  keyRoutes(router, engine, keys);
  adminTokenRoute(router, tokens);
  exportRoutes(router, engine, options.adminToken);
  await router.apart((scope) => importRoute(scope, engine));
  return api;
}
