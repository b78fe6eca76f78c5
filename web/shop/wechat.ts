import type { WayToPay } from '../../src/client/index.js';

declare const WeixinJSBridge: {
  invoke(name: string, params: unknown, callback: (result: { err_msg: string }) => void): void;
};

export const isInWeChat = /MicroMessenger/.test(navigator.userAgent);

/** Opens WeChat's own sheet. Its word is only a hint: the server says whether the order is paid. */
export function payInWeChat({ params }: WayToPay): Promise<'ok' | 'cancel' | 'fail'> {
  return new Promise((resolve) => {
    const open = () =>
      WeixinJSBridge.invoke('getBrandWCPayRequest', params, ({ err_msg }) =>
        resolve((['ok', 'cancel'] as const).find((end) => err_msg.endsWith(`:${end}`)) ?? 'fail'),
      );
    if ('WeixinJSBridge' in window) open();
    else document.addEventListener('WeixinJSBridgeReady', open, { once: true });
  });
}
