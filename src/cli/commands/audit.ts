import type { Command } from 'commander';
import type { Verdict } from '../../engine/audit/audit.js';
import { AdminClient, type ClientFlags, managing, salePath } from '../admin-client.js';
import { print } from '../output.js';

export function addAuditCommand(program: Command): void {
  managing(
    program.command('audit [sales...]').description('recount these sales, or all; exits with 1 on a problem'),
  ).action(async (given: string[], flags: ClientFlags) => {
    const client = new AdminClient(flags);
    const ids = given.length > 0 ? given : (await client.list<{ id: string }>('/sales')).map(({ id }) => id);
    const sales: (Verdict & { saleId: string })[] = [];
    for (const saleId of ids)
      sales.push({ saleId, ...(await client.call<Verdict>('GET', `${salePath(saleId)}/audit`)) });

    const ok = sales.every((sale) => sale.ok);
    print(flags, { ok, sales }, () => [
      ['SALE', 'VERDICT'],
      ...sales.flatMap(({ saleId, ok, problems }) => (ok ? ['ok'] : problems).map((text) => [saleId, text])),
    ]);
    if (!ok) process.exitCode = 1;
  });
}
