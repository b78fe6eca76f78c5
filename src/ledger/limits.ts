import type { Change } from './change.js';
import { unitsInGroup } from './groups.js';
import { selectUnits, type UnitsRow } from './order-lookups.js';

/** How many more units some buyers may have, under the sale's limit and its group's. */
export class Limits {
  private constructor(
    private readonly change: Change,
    private readonly inSale: Map<string, number>,
    private readonly inGroup: Map<string, number> | undefined,
  ) {}

  /** `rows` are those of `selectUnits`, if they have been read already. */
  static async of(change: Change, buyerIds: string[], rows?: UnitsRow[]): Promise<Limits> {
    const { dialect, tx, sale, group } = change;
    const units = rows ?? (await selectUnits(dialect, sale.id, buyerIds).execute(tx)).rows;
    return new Limits(
      change,
      new Map(units.map((row) => [row.buyer_id, row.units])),
      group && (await unitsInGroup(dialect, tx, group.id, buyerIds)),
    );
  }

  /** Whether the buyer has any order in the sale, of any status. */
  knows(buyerId: string): boolean {
    return this.inSale.has(buyerId);
  }

  allowance(buyerId: string): number {
    const { sale, group } = this.change;
    const own = sale.terms.limitPerBuyer - (this.inSale.get(buyerId) ?? 0);
    return group ? Math.min(own, group.limitPerBuyer - (this.inGroup?.get(buyerId) ?? 0)) : own;
  }

  take(buyerId: string, units: number): void {
    this.inSale.set(buyerId, (this.inSale.get(buyerId) ?? 0) + units);
    this.inGroup?.set(buyerId, (this.inGroup.get(buyerId) ?? 0) + units);
  }
}
