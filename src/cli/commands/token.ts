import type { Command } from 'commander';
import { AdminClient, type ClientFlags, managing } from '../admin-client.js';
import { integer } from '../options.js';
import { print } from '../output.js';

export function addTokenCommand(program: Command): void {
  managing(program.command('token <buyer>').description('print a token for the buyer with this id'))
    .option('--ttl-seconds <n>', 'how long it is good for; an hour if left out', integer(1, Number.MAX_SAFE_INTEGER))
    .action(async (buyerId: string, flags: ClientFlags & { ttlSeconds?: number }) => {
      const body = { buyerId, ttlSeconds: flags.ttlSeconds };
      const reply = await new AdminClient(flags).call<{ token: string }>('POST', '/buyer-tokens', body);
      print(flags, reply, ({ token }) => [[token]]);
    });
}
