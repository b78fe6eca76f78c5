import type { AdminSale, SaleEdit } from '../../src/client/index.js';
import { agrees, Declined } from './parts/callouts.js';
import { t } from './words/index.js';
import { showTime } from './zone.js';

const hasPassed = (time?: string | null): time is string => Date.parse(time ?? '') <= Date.now();

/** Asks before a time that has passed opens a sale, ends it, or holds its draw. `hasDraw` is whether one is still to come. */
export async function checkTimes({ startsAt, endsAt }: Pick<SaleEdit, 'startsAt' | 'endsAt'>, hasDraw: boolean) {
  const warnings = [
    hasPassed(startsAt) &&
      hasDraw &&
      t('The start, {0}, has passed. The draw is held at once, and that cannot be undone.', showTime(startsAt)),
    hasPassed(startsAt) && !hasDraw && t('The start, {0}, has passed, so selling begins at once.', showTime(startsAt)),
    hasPassed(endsAt) && t('The end, {0}, has passed, so selling stops at once.', showTime(endsAt)),
  ].filter(Boolean);
  if (warnings.length > 0 && !(await agrees(warnings.join('\n'), t('Go ahead')))) throw new Declined();
}

/** Asks before an edit erases a sale's personal data at once. */
export async function checkErasure(sale: AdminSale, edit: SaleEdit) {
  const isDue = ({ endsAt, eraseAfterDays: days }: AdminSale) =>
    days !== null && Date.parse(endsAt ?? '') + days * 86_400_000 <= Date.now();
  if (isDue(sale) || !isDue({ ...sale, ...edit })) return;
  if (
    !(await agrees(
      t("That day has come, so all buyers' details in this sale are erased at once, for good."),
      t('Go ahead'),
    ))
  )
    throw new Declined();
}

export const awaitsDraw = ({ draw, state }: AdminSale) => draw !== null && draw.drawnAt === null && state !== 'ended';

export async function checkReopening(endsAt: string | null) {
  if (hasPassed(endsAt) || (await agrees(t('This sale has ended. With this end it sells again.'), t('Go ahead'))))
    return;
  throw new Declined();
}
