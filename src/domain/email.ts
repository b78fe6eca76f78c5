import { domainToASCII } from 'node:url';
import { Refusal } from './refusal.js';
import { DAY_MS } from './time.js';

export const NOT_AN_ADDRESS = new Refusal('invalid_request', 'email must be one address, such as ada@example.com.');

const MAX_LENGTH = 254;
/** RFC 5321's dot-string. Quoted and non-ASCII names are left out, since many mail servers refuse them. */
const NAME = /^(?!\+)[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*$/;
const DOMAIN = /^([a-z\d]([a-z\d-]*[a-z\d])?\.)+[a-z][a-z\d-]+$/;

/** The one address in what someone has typed or pasted, if there is one. */
export function readEmail(text: unknown): string | undefined {
  if (typeof text !== 'string' || text.length > MAX_LENGTH) return undefined;
  const [name = '', typedDomain = '', more] = text
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .trim()
    .split('@');
  const domain = /[/?#\\:%\s]/.test(typedDomain) ? '' : domainToASCII(typedDomain);
  return more === undefined && name.length <= 64 && NAME.test(name) && DOMAIN.test(domain)
    ? `${name}@${domain}`
    : undefined;
}

export const withoutTag = (email: string) => email.replace(/\+[^@]*/, '');

/** The same for all spellings that reach one inbox: without letter case or a +tag, and at Gmail without dots. */
export function inboxOf(email: string): string {
  const [name = '', domain = ''] = withoutTag(email).toLowerCase().split('@');
  return /^g(oogle)?mail\.com$/.test(domain) ? `${name.replaceAll('.', '')}@gmail.com` : `${name}@${domain}`;
}

export type Language = 'en' | 'zh';

/**
 * A purchase does not wait for its buyer's address to be stored. So mail and erasure wait this long before they look
 * for it.
 */
export const CONTACT_LAG_MS = 1000;
/** A mail is given up so long after its event. */
export const MAIL_LIFE_MS = 3 * DAY_MS;

/** Where a buyer's mail about one sale goes. */
export interface Contact {
  email: string;
  language: Language;
}

/** By the first English or Chinese tag in a `locale` claim, or else in Accept-Language. */
export const languageOf = (...tags: unknown[]): Language =>
  /(?:^|[, ])(en|zh)(?![a-z])/i.exec(tags.join())?.[1]?.toLowerCase() === 'zh' ? 'zh' : 'en';
