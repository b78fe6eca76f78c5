import { type ClientOptions, createClient, ServerClock } from '../../src/client/index.js';

const url = document.querySelector<HTMLMetaElement>('meta[name=doorbuster-api]')?.content ?? '.';

/** Its calls are tried once, unless they say otherwise: for a read, the next poll is the retry. */
export const connect = (options?: Omit<ClientOptions, 'url'>) => createClient({ url, patienceMs: 0, ...options });

/** For a change that a buyer is waiting to see. */
export const PATIENTLY = { patienceMs: 8000 };

export const api = connect();
export const clock = new ServerClock(api);
