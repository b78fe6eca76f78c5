import { decodeJwt } from 'jose';
import type { Device, PayWish } from '../domain/payment.js';
import { bearerToken, type WithHeaders } from './headers.js';

function deviceOf({ headers: { 'user-agent': agent = '', referer = '' } }: WithHeaders): Device {
  if (referer.startsWith('https://servicewechat.com/')) return 'mini_program';
  if (!/Mobi/.test(agent)) return 'desktop';
  return /MicroMessenger/.test(agent) ? 'wechat' : 'mobile';
}

/** Where the buyer of a request is. Their token must have been checked. */
export function whereabouts(request: WithHeaders, device = deviceOf(request)): Pick<PayWish, 'device' | 'openid'> {
  if (device === 'desktop' || device === 'mobile') return { device };
  const { openid } = decodeJwt(bearerToken(request) ?? '');
  return { device, openid: typeof openid === 'string' && /^[\w-]{1,128}$/.test(openid) ? openid : undefined };
}
