import { useState } from 'preact/hooks';
import { usePoll } from '../common/poll.js';
import type { Sale } from '../common/views.js';
import { allPages, getPublic } from './api.js';
import { Link } from './router.js';
import { stateAt } from './sale-parts.js';
import { slotName, t } from './words.js';

/** Kept while the buyer goes from one choice to another, so that the picker does not flicker. */
let lastSeen: Sale[] = [];

/** The sales of a group, named by the first thing that tells them all apart. */
export function Picker({ sale, now }: { sale: Sale; now: number }) {
  const [, redraw] = useState(lastSeen);
  usePoll(
    async () => {
      lastSeen = await allPages<Sale>(`/sales?groupId=${sale.groupId}`, getPublic);
      redraw(lastSeen);
    },
    5000,
    [sale.groupId],
  );
  const choices = lastSeen.filter((other) => other.groupId === sale.groupId && stateAt(other, now) !== 'ended');
  const namings = [
    ({ unit }: Sale) => unit,
    ({ title }: Sale) => title,
    ({ startsAt }: Sale) => slotName(Date.parse(startsAt), now),
    ({ sku }: Sale) => sku,
  ];
  const nameOf =
    namings.find((naming) => new Set(choices.map(naming).filter(Boolean)).size === choices.length) ??
    (({ id }: Sale) => id);
  if (choices.length < 2) return null;

  return (
    <nav class="picker row" aria-label={t.choose}>
      {choices.map((choice) => (
        <Link key={choice.id} to={`?sale=${choice.id}`} aria-current={choice.id === sale.id ? 'page' : undefined}>
          {nameOf(choice)}
          {stateAt(choice, now) === 'sold_out' && <small> {t.states.sold_out}</small>}
        </Link>
      ))}
    </nav>
  );
}
