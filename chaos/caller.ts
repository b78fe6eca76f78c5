import { Agent, request } from 'undici';
import { ADMIN_TOKEN, inAnHour, type Json, signToken } from '../test/support/client.js';
import { sleep } from '../test/support/wait.js';
import type { History, Span } from './history.js';
import type { Random } from './random.js';
import type { World } from './world.js';

const dispatcher = new Agent({ headersTimeout: 20_000, bodyTimeout: 20_000 });
const EXPECTED = [0, 200, 201, 202, 404, 409, 429, 503];
const EXPECTED_CODES = ['not_eligible'];

export interface Call {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  path: string;
  /** The admin, if left out. */
  buyerId?: string;
  body?: object | string;
  headers?: Record<string, string | undefined>;
}

/** A status of 0 is no answer. */
export type Answer = Span & { status: number; body: Json };

/** Sends requests to any instance that the balancer has in use. */
export class Caller {
  /** The chance in a hundred that a buyer hangs up between request and reply. */
  hangUps = 0;

  constructor(
    private readonly world: World,
    private readonly history: History,
    private readonly random: Random,
  ) {}

  async once({ method, path, buyerId, body, headers }: Call): Promise<Answer> {
    const { world, history, random } = this;
    const { url } = random.pick(world.apis.filter((api) => api !== world.draining));
    const from = performance.now();
    let answer = { status: 0, body: undefined as Json };
    history.requests++;
    try {
      const response = await request(url + path, {
        method,
        dispatcher,
        headers: {
          authorization: `Bearer ${buyerId ? signToken({ sub: buyerId, email: `${buyerId}@example.com`, exp: inAnHour() }) : ADMIN_TOKEN}`,
          'content-type': 'application/json',
          ...headers,
        },
        body: typeof body === 'object' ? JSON.stringify(body) : body,
        signal: buyerId && random.percent(this.hangUps) ? AbortSignal.timeout(1 + random.below(20)) : undefined,
      });
      const text = await response.body.text();
      answer = { status: response.statusCode, body: text.startsWith('{') ? JSON.parse(text) : text };
    } catch {}
    if (answer.status === 0 || answer.status === 503) history.failures++;
    if (!EXPECTED.includes(answer.status) && !EXPECTED_CODES.includes(answer.body?.code))
      history.oddities.push(`${method} ${path} answered ${answer.status} ${JSON.stringify(answer.body)}`);
    return { ...answer, from, to: performance.now() };
  }

  /** Tries until the answer is final. Its span is that of the last try. */
  async insist(call: Call, tries = 2000): Promise<Answer> {
    for (let left = tries; ; left--) {
      const answer = await this.once(call);
      if (left === 1 || ![0, 202, 429, 503].includes(answer.status)) return answer;
      await sleep(50);
    }
  }
}
