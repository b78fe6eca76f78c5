import cors from '@fastify/cors';
import Fastify, { type FastifyError, type FastifyReply } from 'fastify';
import { Refusal } from '../domain/refusal.js';
import type { Engine } from '../engine/engine.js';
import type { Monitor } from '../engine/monitor.js';
import type { Api, TypeBoxProvider } from './api.js';
import { requireAdmin, requireBuyer } from './auth.js';
import type { BuyerTokens } from './buyer-tokens.js';
import { MAX_BODY_BYTES, parseJsonBody } from './json-body.js';
import { describeApi } from './openapi.js';
import { problemOf, RequestError, sendProblem, setProblemHead } from './problems.js';
import { adminOrderRoutes } from './routes/admin-orders.js';
import { adminSaleRoutes } from './routes/admin-sales.js';
import { buyerOrderRoutes } from './routes/buyer-orders.js';
import { operationRoutes } from './routes/operations.js';
import { publicSaleRoutes } from './routes/public-sales.js';
import { PURCHASE_ROUTE, purchaseRoute } from './routes/purchase.js';
import { adminTokenRoute, demoSignInRoute } from './routes/tokens.js';
import { compileValidator } from './validation.js';

export interface AppOptions {
  version: string;
  adminToken: string;
  tokens: BuyerTokens;
  /** Signs the demo's sign-ins, with a key that no real deployment accepts. */
  demoTokens?: BuyerTokens | undefined;
  maxRate?: number | undefined;
  corsOrigins: string[];
  trustProxy?: string | undefined;
  publicUrl?: string | undefined;
}

/** For the whole request to arrive. */
const REQUEST_TIMEOUT_MS = 30_000;
const BUGS = [TypeError, RangeError, ReferenceError, SyntaxError];

function refusalFor(error: FastifyError, reply: FastifyReply, monitor: Monitor): Refusal {
  if (error instanceof RequestError) return new Refusal(error.refusal, error.message);
  if (error.statusCode === 413) {
    return new Refusal('too_large', `The body is over the limit of ${reply.request.routeOptions.bodyLimit} bytes.`);
  }
  if (error.statusCode && error.statusCode < 500) return new Refusal('invalid_request', error.message);
  monitor.fault('request', error);
  // Whatever else a route throws comes from Redis or the database, and may pass.
  return new Refusal(BUGS.some((bug) => error instanceof bug) ? 'internal_error' : 'unavailable');
}

function createApi(monitor: Monitor, trustProxy?: string): Api {
  const api = Fastify({
    trustProxy,
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    // While draining, a request that still arrives is served, and its connection closed.
    return503OnClosing: false,
    frameworkErrors: (error, _request, reply) => sendProblem(reply as FastifyReply, 'invalid_request', error.message),
  }).withTypeProvider<TypeBoxProvider>();

  api.decorateRequest('buyerId', '');
  api.setValidatorCompiler(compileValidator);
  api.setSerializerCompiler(() => JSON.stringify);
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
  api.setNotFoundHandler((_request, reply) => sendProblem(reply, 'not_found'));
  api.setErrorHandler((error: FastifyError, request, reply) => {
    const { code, detail } = refusalFor(error, reply, monitor);
    if (request.method === 'POST' && request.routeOptions.url === PURCHASE_ROUTE) monitor.answered(code);
    sendProblem(reply, code, detail);
  });
  api.addHook('preSerialization', (_request, reply, payload, done) => {
    if (!reply.hasHeader('cache-control')) reply.header('cache-control', 'no-store');
    if (!(payload instanceof Refusal)) return done(null, payload);
    setProblemHead(reply, payload.code);
    done(null, problemOf(payload));
  });
  if (monitor.log.isLevelEnabled('debug')) {
    api.addHook('onResponse', async ({ method, routeOptions, ip }, { statusCode }) =>
      monitor.log.debug({ method, route: routeOptions.url, ip, statusCode }, 'answered'),
    );
  }
  return api;
}

/** Builds the HTTP server without starting it. */
export async function buildApp(engine: Engine, options: AppOptions): Promise<Api> {
  const { tokens, demoTokens, corsOrigins } = options;
  const api = createApi(engine.monitor, options.trustProxy);
  const admin = requireAdmin(options.adminToken);
  if (engine.role === 'worker') {
    operationRoutes(api, engine, admin);
    return api;
  }

  if (corsOrigins.length > 0) {
    await api.register(cors, {
      origin: corsOrigins,
      methods: ['GET', 'POST', 'PATCH', 'DELETE'],
      exposedHeaders: ['Location', 'Retry-After', 'ETag', 'Preference-Applied'],
      maxAge: 7200,
    });
  }
  await describeApi(api, options.version, options.publicUrl);
  api.get('/', { schema: { hide: true } }, (_request, reply) => reply.redirect('docs'));

  const buyers = demoTokens
    ? {
        verify(token: string) {
          const buyer = demoTokens.verify(token);
          return buyer instanceof Refusal ? tokens.verify(token) : buyer;
        },
      }
    : tokens;
  operationRoutes(api, engine, admin);
  publicSaleRoutes(api, engine);
  purchaseRoute(api, engine, buyers, options.maxRate);
  if (demoTokens) demoSignInRoute(api, demoTokens);
  await api.register(async (scope: Api) => {
    scope.addHook('onRequest', requireBuyer(buyers));
    buyerOrderRoutes(scope, engine);
  });
  await api.register(async (scope: Api) => {
    scope.addHook('onRequest', admin);
    adminSaleRoutes(scope, engine);
    adminOrderRoutes(scope, engine);
    adminTokenRoute(scope, tokens);
  });
  return api;
}
