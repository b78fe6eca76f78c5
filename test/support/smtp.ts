import { buffer } from 'node:stream/consumers';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { afterAll, beforeAll } from 'vitest';
import { freePort } from './daemon.js';
import { until } from './wait.js';

export interface Received {
  to: string;
  from: string;
  replyTo: string | undefined;
  subject: string;
  text: string;
}

const refusal = (responseCode: number, message: string) => Object.assign(new Error(message), { responseCode });

/** A real SMTP server on loopback, with a password. It has no inbox `nobody`, and `full` is full until `isFull` is unset. */
export class MailServer {
  readonly received: Received[] = [];
  readonly refused: string[] = [];
  isFull = true;
  /** Awaited before each mail is taken. */
  hold: Promise<unknown> | undefined;
  held = 0;
  #server: SMTPServer | undefined;

  constructor(private readonly port: number) {}

  get url(): string {
    return `smtp://seller:pass%2Fword@127.0.0.1:${this.port}`;
  }

  get settings() {
    return { smtp: this.url, mailFrom: 'drop@shop.example', publicUrl: 'https://drop.example' };
  }

  async start(): Promise<this> {
    const server = new SMTPServer({
      disabledCommands: ['STARTTLS'],
      allowInsecureAuth: true,
      disableReverseLookup: true,
      closeTimeout: 1,
      onAuth: ({ password }, _, done) =>
        password === 'pass/word' ? done(null, { user: 'seller' }) : done(refusal(535, 'Wrong password')),
      onRcptTo: ({ address }, _, done) => {
        const isRefused = address.startsWith('nobody') || (address.startsWith('full') && this.isFull);
        if (!isRefused) return done();
        this.refused.push(address);
        done(
          address.startsWith('full')
            ? refusal(452, `4.2.2 ${address} is full`)
            : refusal(550, `5.1.1 <${address}> is unknown`),
        );
      },
      onData: async (stream, { envelope }, done) => {
        // The connection may break in the middle of a mail.
        const bytes = await buffer(stream).catch(() => undefined);
        if (!bytes) return;
        const { from, replyTo, subject = '', text = '' } = await PostalMime.parse(bytes);
        this.held++;
        await this.hold;
        const to = envelope.rcptTo.map(({ address }) => address).join();
        this.received.push({
          to,
          from: `${from?.name} <${from?.address}>`,
          replyTo: replyTo?.[0]?.address,
          subject,
          text,
        });
        done();
      },
    });
    this.#server = server.on('error', () => {});
    await new Promise<void>((resolve) => server.listen(this.port, '127.0.0.1', resolve));
    return this;
  }

  stop(): Promise<void> {
    return new Promise((resolve) => this.#server?.close(resolve));
  }

  to(address: string): Received[] {
    return this.received.filter(({ to }) => to === address);
  }

  /** Waits for this address's mail of this number. */
  async mail(address: string, number = 1): Promise<Received> {
    await until(() => this.to(address).length >= number);
    return this.to(address)[number - 1] as Received;
  }

  async code(address: string, number = 1): Promise<string> {
    return (await this.mail(address, number)).subject.slice(0, 6);
  }
}

export const startMailServer = async () => new MailServer(await freePort()).start();

export function useMailServer(): () => MailServer {
  let server: MailServer;
  beforeAll(async () => {
    server = await startMailServer();
  });
  afterAll(() => server.stop());
  return () => server;
}
