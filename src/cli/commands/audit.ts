import type { Command } from 'commander';
import { type Audit, allOf } from '../../client/index.js';
import { type ClientFlags, connect, managing } from '../connect.js';
import { print } from '../output.js';

export function addAuditCommand(program: Command): void {
  managing(
    program.command('audit [sales...]').description('recount these sales, or all; exits with 1 on a problem'),
  ).action(async (given: string[], flags: ClientFlags) => {
    const client = connect(flags);
    const ids = given.length > 0 ? given : (await allOf(client.listAdminSales, {})).map(({ id }) => id);
    const sales: (Audit & { saleId: string })[] = [];
    for (const saleId of ids) sales.push({ saleId, ...(await client.auditSale({ saleId })) });

    const ok = sales.every((sale) => sale.ok);
    print(flags, { ok, sales }, () => [
      ['SALE', 'VERDICT'],
      ...sales.flatMap(({ saleId, ok, problems }) => (ok ? ['ok'] : problems).map((text) => [saleId, text])),
    ]);
    if (!ok) process.exitCode = 1;
  });
}
