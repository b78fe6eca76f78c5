import { createDecipheriv, type KeyObject, randomBytes, sign, verify } from 'node:crypto';
import { PROVIDER_TIMEOUT_MS } from '../provider.js';

export interface WechatOptions {
  appId: string;
  miniProgramAppId?: string | undefined;
  merchantId: string;
  /** Of the merchant's API certificate. */
  serial: string;
  privateKey: KeyObject;
  apiKey: string;
  /** WeChat Pay's own, by the ids with which its messages name them. It is asked to sign with the first. */
  publicKeys: Map<string, KeyObject>;
  rate?: number | undefined;
  url?: string | undefined;
}

export interface Sealed {
  ciphertext: string;
  nonce: string;
  associated_data?: string;
}

const TOLERANCE_SECONDS = 300;
const TAG_BYTES = 16;

export class WechatError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(`WeChat Pay answered ${code}: ${message}`);
  }
}

/** The signatures and encryption of WeChat Pay's API v3, for which there is no official Node SDK. */
export class WechatClient {
  constructor(private readonly options: WechatOptions) {}

  async call<Reply>(method: 'GET' | 'POST', path: string, fields?: object): Promise<Reply> {
    const { merchantId, serial, publicKeys, url = 'https://api.mch.weixin.qq.com' } = this.options;
    const body = fields && JSON.stringify(fields);
    const timestamp = Math.floor(Date.now() / 1000);
    const nonce = randomBytes(16).toString('hex');
    const signature = this.sign(method, path, timestamp, nonce, body ?? '');
    const [publicKeyId = ''] = publicKeys.keys();
    const response = await fetch(url + path, {
      method,
      body,
      headers: {
        accept: 'application/json',
        'content-type': 'application/json',
        'user-agent': 'Doorbuster',
        // Asks for the reply to be signed with this key, while a merchant still has both kinds.
        'wechatpay-serial': publicKeyId,
        authorization: `WECHATPAY2-SHA256-RSA2048 mchid="${merchantId}",nonce_str="${nonce}",timestamp="${timestamp}",serial_no="${serial}",signature="${signature}"`,
      },
      redirect: 'error',
      signal: AbortSignal.timeout(PROVIDER_TIMEOUT_MS),
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    if (!response.ok) {
      const isJson = response.headers.get('content-type')?.includes('json');
      const { code = String(response.status), message = '' } = isJson ? JSON.parse(bytes.toString()) : {};
      throw new WechatError(response.status, code, message);
    }
    if (!this.isGenuine(bytes, (name) => response.headers.get(name))) {
      throw new Error("WeChat Pay's reply failed its signature check. Check its public key and this machine's clock.");
    }
    return JSON.parse(bytes.toString() || '{}');
  }

  sign(...lines: (string | number)[]): string {
    return sign('sha256', Buffer.from(`${lines.join('\n')}\n`), this.options.privateKey).toString('base64');
  }

  /** For replies and notices alike. */
  isGenuine(body: Buffer, header: (name: string) => unknown): boolean {
    const [timestamp, nonce, signature, serial] = ['timestamp', 'nonce', 'signature', 'serial'].map((name) =>
      String(header(`wechatpay-${name}`)),
    );
    const publicKey = this.options.publicKeys.get(serial?.toUpperCase() ?? '');
    if (!publicKey || !(Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS)) return false;
    const text = Buffer.concat([Buffer.from(`${timestamp}\n${nonce}\n`), body, Buffer.from('\n')]);
    return verify('sha256', text, publicKey, Buffer.from(signature ?? '', 'base64'));
  }

  open<Content>({ ciphertext, nonce, associated_data: associated = '' }: Sealed): Content {
    const bytes = Buffer.from(ciphertext, 'base64');
    const decipher = createDecipheriv('aes-256-gcm', this.options.apiKey, nonce, { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(associated)).setAuthTag(bytes.subarray(-TAG_BYTES));
    try {
      return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(0, -TAG_BYTES)), decipher.final()]).toString());
    } catch (cause) {
      throw new Error('A genuine notice from WeChat Pay could not be decrypted. Check the APIv3 key.', { cause });
    }
  }
}
