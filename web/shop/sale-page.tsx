import type { Sale } from '../../src/client/index.js';
import { usePolled } from '../common/poll.js';
import { api } from './api.js';
import type { Buyer } from './buyer.js';
import { OutOfDate, SignInCallout, Waiting } from './callouts.js';
import { DrawCheckLink } from './draw-check.js';
import { useHost } from './host.js';
import { MainButton } from './main-button.js';
import { PassCard } from './pass-card.js';
import { PayElsewhere } from './pay-elsewhere.js';
import { Picker } from './picker.js';
import { PlaceCard } from './place-card.js';
import { Claimed, Countdown, Picture, Prices, stateAt } from './sale-parts.js';
import { useNow } from './use-now.js';
import { needsPass, type Own, useStanding } from './use-standing.js';
import { dateTime, slotName, t } from './words.js';
import { Yours } from './yours.js';

interface Props {
  sale: Sale;
  buyer: Buyer | undefined;
  own: Own;
}

function Summary({ sale, own, now }: Omit<Props, 'buyer'> & { now: number }) {
  const { Heading } = useHost();
  const { group, draw } = sale;
  const startsAt = Date.parse(sale.startsAt);
  const isOver = stateAt(sale, now) === 'ended';
  const isToCome = now < startsAt && !isOver;
  const entry = own.place?.ticket && own.place.status !== 'left' ? own.place : undefined;
  return (
    <div class="card stack summary" part="summary">
      <div class="band row spread">
        <Prices sale={sale} />
        {isToCome && <Countdown label={draw ? t.drawIn : t.startsIn} to={startsAt} />}
        {!isToCome && sale.endsAt && !isOver && <Countdown label={t.endsIn} to={Date.parse(sale.endsAt)} />}
      </div>
      <Heading>{group?.title ?? sale.title}</Heading>
      {group && <p>{sale.title}</p>}
      {group && <Picker sale={sale} standing={own.standing} now={now} />}
      <p class="row">
        {sale.test && <span class="tag warn">{t.testSale}</span>}
        {isToCome && <span class="tag bad">{t.startsAt(slotName(startsAt, now))}</span>}
        {sale.unit && !group && <span class="tag">{sale.unit}</span>}
        <span class="tag">
          {group && group.limitPerBuyer <= sale.limitPerBuyer
            ? t.groupLimit(group.limitPerBuyer)
            : t.limit(sale.limitPerBuyer)}
        </span>
      </p>
      <Claimed sale={sale} />
      {sale.description && <p class="description muted">{sale.description}</p>}
      {draw && <DrawCheckLink saleId={sale.id} draw={draw} entry={entry} />}
    </div>
  );
}

function Offer({ sale, buyer, own }: Props) {
  const startsAt = Date.parse(sale.startsAt);
  const host = useHost();
  const now = useNow(startsAt);
  const state = stateAt(sale, now);
  // Anyone who has won, in another browser, would otherwise read only that it is sold out.
  const isOver = state !== 'open' && now >= startsAt;
  const mayHaveWon = !buyer && !host.hasLapsed() && (isOver || host.leadingOrderId() !== null);
  const mayPay = state !== 'ended' || own.orders.some(({ status }) => status === 'held');
  return (
    <div class="offer">
      {buyer && (
        <Yours buyer={buyer} own={own}>
          {now < startsAt && buyer.expiresAt <= startsAt && (
            <SignInCallout text={t.endsTooSoon(dateTime(buyer.expiresAt))} />
          )}
          {mayPay && <PayElsewhere buyer={buyer} standing={own.standing} />}
          {own.place && <PlaceCard sale={sale} state={state} now={now} buyer={buyer} own={own} place={own.place} />}
        </Yours>
      )}
      {mayHaveWon && (
        <div class="yours">
          <SignInCallout text={t.signInIfWon} />
        </div>
      )}
      <Picture sale={sale} />
      <div class="stack">
        <Summary sale={sale} own={own} now={now} />
        {buyer && state !== 'ended' && needsPass(sale, own) && <PassCard sale={sale} buyer={buyer} own={own} />}
        <MainButton sale={sale} state={state} now={now} buyer={buyer} own={own} />
      </div>
    </div>
  );
}

/** Key it by the sale and the buyer. */
export function SalePage({ saleId, buyer }: { saleId: string; buyer: Buyer | undefined }) {
  const { data, error } = usePolled(
    () => api.getSale({ saleId }),
    [],
    (last) => (last?.state === 'ended' ? 10_000 : 2000),
  );
  const { Heading } = useHost();
  const isGone = error?.code === 'not_found';
  const sale = isGone ? undefined : data;
  const own = useStanding(saleId, buyer, sale);
  const [order] = own.orders;

  return (
    <>
      {sale && <Offer sale={sale} buyer={buyer} own={own} />}
      {!sale && error && buyer && order && (
        <div class="narrow stack">
          <Heading>{order.title}</Heading>
          {isGone && <p class="callout">{t.withdrawn}</p>}
          <Yours buyer={buyer} own={own}>
            {order.status === 'held' && <PayElsewhere buyer={buyer} standing={own.standing} />}
          </Yours>
        </div>
      )}
      {!sale && !(error && order) && <Waiting error={own.isLoading ? undefined : error} />}
      <OutOfDate error={(sale && error) ?? (own.isKnown ? own.error : undefined)} />
    </>
  );
}
