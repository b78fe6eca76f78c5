import type { Command } from 'commander';
import { type ClientFlags, connect, managing } from '../connect.js';
import { integer } from '../options.js';
import { print } from '../output.js';

export function addTokenCommand(program: Command): void {
  managing(program.command('token <buyer>').description('print a token for the buyer with this id'))
    .option('--ttl-seconds <n>', 'how long it is good for; an hour if left out', integer(1, Number.MAX_SAFE_INTEGER))
    .action(async (buyerId: string, flags: ClientFlags & { ttlSeconds?: number }) => {
      const reply = await connect(flags).createBuyerToken({ buyerId, ttlSeconds: flags.ttlSeconds });
      print(flags, reply, ({ token }) => [[token]]);
    });
}
