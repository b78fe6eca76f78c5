import { BROKER_SCHEMES } from '../events/broker-kinds.js';
import { Failure } from './failure.js';

/** Throws a Failure, since commander's own message would repeat the URL with its password. */
export function urlWith(flag: string, ...schemes: string[]): (text: string) => string {
  return (text) => {
    if (URL.canParse(text) && schemes.some((scheme) => text.startsWith(`${scheme}://`))) return text;
    const starts = schemes.map((scheme) => `${scheme}://`).join(' or ');
    throw new Failure(`${flag} must be a URL that starts with ${starts}. Percent-encode any / ? # in a password.`);
  };
}

export function webUrl(flag: string): (text: string) => string {
  return urlWith(flag, 'http', 'https');
}

export const databaseUrl = urlWith('--database', 'mysql', 'postgres', 'postgresql');
export const redisUrl = urlWith(
  '--redis',
  ...['redis', 'rediss'].flatMap((base) => [base, `${base}+sentinel`, `${base}+cluster`]),
);

export function brokerUrls(text: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...text
      .trim()
      .split(/\s+/)
      .map(urlWith('--broker', ...BROKER_SCHEMES)),
  ];
}
