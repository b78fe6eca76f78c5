import type { Sale } from '../../src/client/index.js';
import { usePolled } from '../common/poll.js';
import { api } from './api.js';
import { DrawCheckLink } from './draw-check.js';
import { MainButton } from './main-button.js';
import { OutOfDate, Waiting } from './notices.js';
import { orderInAddress } from './order-link.js';
import { PayElsewhere } from './pay-elsewhere.js';
import { Picker } from './picker.js';
import { PlaceCard } from './place-card.js';
import { Heading, Link } from './router.js';
import { Claimed, Countdown, Picture, Prices, stateAt } from './sale-parts.js';
import { type Buyer, session } from './session.js';
import { SignInNotice } from './sign-in.js';
import { useNow } from './use-now.js';
import { type Own, useStanding } from './use-standing.js';
import { dateTime, slotName, t } from './words.js';
import { Yours } from './yours.js';

interface Props {
  sale: Sale;
  buyer: Buyer | undefined;
  own: Own;
}

function Summary({ sale, own, now }: Omit<Props, 'buyer'> & { now: number }) {
  const { group, draw } = sale;
  const startsAt = Date.parse(sale.startsAt);
  const isToCome = now < startsAt;
  const entry = own.place?.ticket && own.place.status !== 'left' ? own.place : undefined;
  return (
    <div class="card stack summary">
      <div class="band row spread">
        <Prices sale={sale} />
        {isToCome && <Countdown label={draw ? t.drawIn : t.startsIn} to={startsAt} />}
        {!isToCome && sale.endsAt && stateAt(sale, now) !== 'ended' && (
          <Countdown label={t.endsIn} to={Date.parse(sale.endsAt)} />
        )}
      </div>
      <Heading>{group?.title ?? sale.title}</Heading>
      {group && <p>{sale.title}</p>}
      {group && <Picker sale={sale} standing={own.standing} now={now} />}
      <p class="row">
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
  const now = useNow(startsAt);
  const state = stateAt(sale, now);
  // Anyone who has won, in another browser, would otherwise read only that it is sold out.
  const isOver = state !== 'open' && now >= startsAt;
  const mayHaveWon = !buyer && !session.value.hasLapsed && (isOver || orderInAddress() !== null);
  const mayPay = state !== 'ended' || own.orders.some(({ status }) => status === 'held');
  return (
    <div class="offer">
      {buyer && (
        <Yours buyer={buyer} own={own}>
          {now < startsAt && buyer.expiresAt <= startsAt && (
            <SignInNotice text={t.endsTooSoon(dateTime(buyer.expiresAt))} />
          )}
          {mayPay && <PayElsewhere buyer={buyer} standing={own.standing} />}
          {own.place && <PlaceCard sale={sale} state={state} now={now} buyer={buyer} own={own} place={own.place} />}
        </Yours>
      )}
      {mayHaveWon && (
        <div class="yours">
          <SignInNotice text={t.signInIfWon} />
        </div>
      )}
      <Picture sale={sale} />
      <div class="stack">
        <Summary sale={sale} own={own} now={now} />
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
  const isGone = error?.code === 'not_found';
  const sale = isGone ? undefined : data;
  const own = useStanding(saleId, buyer, sale);
  const [order] = own.orders;

  return (
    <>
      <Link to="" class="back muted">
        ‹ {t.allSales}
      </Link>
      {sale && <Offer sale={sale} buyer={buyer} own={own} />}
      {!sale && error && buyer && order && (
        <div class="narrow stack">
          <Heading>{order.title}</Heading>
          {isGone && <p class="notice">{t.withdrawn}</p>}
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
