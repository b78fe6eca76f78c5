import { existsSync, readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';

export interface Tls {
  /** `name` is the host's name as well as the authority. */
  checks: 'nothing' | 'authority' | 'name';
  files: { ca?: string[]; cert?: string; key?: string };
}

type Mode = 'disable' | 'allow' | 'prefer' | 'require' | 'verify-ca' | 'verify-full';

/** As PostgreSQL, MySQL, and the drivers for which hosted databases write their URLs spell them. */
const SPELLINGS: Record<Mode, RegExp> = {
  disable: /^(disabled?|false|0)$/i,
  allow: /^allow$/i,
  prefer: /^prefer(red)?$/i,
  require: /^(required?|no-verify|skip-verify|accept_invalid_certs|{"rejectUnauthorized": ?false})$/i,
  'verify-ca': /^verify[-_]ca$/i,
  'verify-full': /^(verify[-_](full|identity)|true|1|strict|{"rejectUnauthorized": ?true}|)$/i,
};
const PARAMETERS = {
  mode: ['sslmode', 'ssl-mode', 'sslMode', 'ssl_mode', 'sslaccept', 'ssl', 'useSSL', 'tls'],
  authority: ['sslrootcert', 'ssl-ca', 'ssl_ca'],
  cert: ['sslcert', 'ssl-cert'],
  key: ['sslkey', 'ssl-key'],
};
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

const read = (path: string) => readFileSync(path, 'utf8');

function systemAuthorities(): string[] {
  const { SSL_CERT_FILE: named, NODE_EXTRA_CA_CERTS: extra = '' } = process.env;
  return [...rootCertificates, ...[named ?? SYSTEM_BUNDLES, extra].flat().filter(existsSync).map(read)];
}

function modeOf(text: string | undefined, authority: string | undefined): Mode {
  if (text === undefined)
    return authority === undefined ? 'allow' : authority === 'system' ? 'verify-full' : 'verify-ca';
  const mode = (Object.keys(SPELLINGS) as Mode[]).find((name) => SPELLINGS[name].test(text));
  if (!mode) throw new Error(`Its sslmode must be one of ${Object.keys(SPELLINGS).join(', ')}`);
  // Anyone can get a certificate from a public authority, so libpq refuses this too.
  if (authority === 'system' && mode !== 'verify-full') throw new Error('sslrootcert=system needs sslmode=verify-full');
  return mode;
}

/**
 * Takes the TLS parameters out of a database's URL, since the drivers read them in ways of their own. Gives the ways to
 * connect, in the order in which to try them. Undefined is without TLS.
 */
export function readTls(text: string): { url: string; ways: (Tls | undefined)[] } {
  const url = new URL(text);
  function take(names: string[]): string | undefined {
    const [value] = names.flatMap((name) => url.searchParams.getAll(name));
    for (const name of names) if (url.searchParams.has(name)) url.searchParams.delete(name);
    return value;
  }
  const [given, authority, cert, key] = Object.values(PARAMETERS).map(take);
  const mode = modeOf(given ?? (url.protocol === 'mysql:' ? undefined : process.env.PGSSLMODE), authority);
  if (mode === 'disable') return { url: url.href, ways: [undefined] };

  const files = {
    ...(authority && { ca: authority === 'system' ? systemAuthorities() : [read(authority)] }),
    ...(cert && { cert: read(cert) }),
    ...(key && { key: read(key) }),
  };
  const checks = mode === 'verify-full' ? 'name' : mode === 'verify-ca' || authority ? 'authority' : 'nothing';
  const tls: Tls = { checks, files };
  return { url: url.href, ways: mode === 'allow' ? [undefined, tls] : mode === 'prefer' ? [tls, undefined] : [tls] };
}
