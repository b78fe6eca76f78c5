import { readFileSync } from 'node:fs';
import type { PoolOptions } from 'mysql2';

/** The driver would pass over these, and connect in the clear. */
const MODES = ['sslmode', 'ssl-mode', 'sslMode', 'ssl', 'useSSL', 'tls'];
const AUTHORITIES = ['sslrootcert', 'ssl-ca'];

/** Any request for TLS gets it, with the certificate checked, and the host's name too if the URL has one. */
export function mysqlAddress(text: string): PoolOptions {
  const url = new URL(text);
  const take = (names: string[]) => {
    const value = names.map((name) => url.searchParams.get(name)).find((found) => found !== null);
    for (const name of names) url.searchParams.delete(name);
    return value;
  };
  const [mode, authority] = [take(MODES), take(AUTHORITIES)];
  const isWanted = mode === undefined ? authority !== undefined : !/^(disabled?|false|0)$/i.test(mode);
  const ssl = {
    rejectUnauthorized: true,
    verifyIdentity: true,
    ca: authority && isWanted ? readFileSync(authority) : undefined,
  };
  return { uri: url.href, ...(isWanted && { ssl }) };
}
