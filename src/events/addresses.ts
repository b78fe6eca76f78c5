import { type LookupAddress, lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';

// A shop's own servers are usually on a private network, so only the addresses of cloud metadata services are barred.
const BARRED = new BlockList();
BARRED.addSubnet('169.254.0.0', 16);
BARRED.addAddress('100.100.100.200');
BARRED.addSubnet('fe80::', 10, 'ipv6');
BARRED.addAddress('fd00:ec2::254', 'ipv6');

const isBarred = (address: string) =>
  isIP(address) !== 0 && BARRED.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** Why a webhook cannot have this URL, if it cannot. */
export function objectToUrl(text: string): string | undefined {
  const url = /^https?:\/\//i.test(text) ? URL.parse(text) : null;
  if (!url) return 'url must be an http or https address.';
  if (url.username || url.password) return 'url must not hold a user name or password. Check the signature instead.';
  return isBarred(url.hostname.replace(/^\[|\]$/g, ''))
    ? 'url must not be a link-local or cloud metadata address.'
    : undefined;
}

/** Checks the addresses that are really connected to, since a name can change what it points at. */
export const guardedLookup: LookupFunction = (hostname, options, done) => {
  lookup(hostname, options, (error, found: string | LookupAddress[], family) => {
    const addresses = typeof found === 'string' ? [found] : (found ?? []).map(({ address }) => address);
    done(
      addresses.some(isBarred) ? new Error(`${hostname} is a link-local or cloud metadata address`) : error,
      found,
      family,
    );
  });
};
