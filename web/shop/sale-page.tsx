import { useEffect, useState } from 'preact/hooks';
import { usePoll } from '../common/poll.js';
import { useStore } from '../common/store.js';
import type { Order, Sale } from '../common/views.js';
import { codeOf, getPublic } from './api.js';
import { BuyBox } from './buy-box.js';
import { useNow } from './clock.js';
import { isInLine, LineBox, LineStatus, useStanding } from './line-box.js';
import { OrderCard } from './order-card.js';
import { useOwnOrders } from './own-orders.js';
import { Picker } from './picker.js';
import { Heading, Link } from './router.js';
import { Claimed, Countdown, Picture, Prices, stateAt } from './sale-parts.js';
import { readNote, session, writeNote } from './session.js';
import { problemText, slotName, t } from './words.js';

const isLive = ({ status }: Order) => status === 'held' || status === 'confirmed';

function Offer({ sale }: { sale: Sale }) {
  const buyer = useStore(session);
  const { orders, put, refresh } = useOwnOrders(sale.id, buyer?.id);
  const [wonId, setWonId] = useState('');
  const startsAt = Date.parse(sale.startsAt);
  const now = useNow(startsAt);
  const state = stateAt(sale, now);
  const own = buyer ? orders.filter((order, i) => i === 0 || isLive(order)) : [];
  const allowance = own
    .filter(isLive)
    .reduce(
      (left, { quantity }) => left - quantity,
      Math.min(sale.limitPerBuyer, sale.group?.limitPerBuyer ?? Infinity),
    );
  const { standing, setStanding } = useStanding(sale, buyer?.id, () => refresh().catch(() => {}));
  const isDraw = state === 'scheduled' && sale.draw?.drawnAt === null;
  const isDrawing = isDraw && now >= startsAt;
  // A click with no answer yet may have won, and has to be followed up first.
  const canJoin =
    allowance > 0 && !readNote(sale.id).click && (isDraw ? !isDrawing : state === 'sold_out' && sale.waitlist);

  useEffect(() => {
    const seenAs = buyer?.token.slice(-16);
    if (!seenAs || readNote(sale.id).seenAs === seenAs) return;
    writeNote(sale.id, { seenAs });
    // They may have come by the shop's message that their turn has come, in another browser than they joined in.
    if (state !== 'scheduled' && state !== 'open') refresh().catch(() => {});
  }, [buyer]);

  function onOrder(order: Order) {
    put(order);
    setWonId(order.id);
  }

  return (
    <div class="offer">
      <Picture sale={sale} />
      <div class="stack">
        <div class="card stack summary">
          <div class="band row spread">
            <Prices sale={sale} />
            {state === 'scheduled' && <Countdown label={isDraw ? t.drawIn : t.startsIn} to={startsAt} />}
            {state !== 'scheduled' && state !== 'ended' && sale.endsAt && (
              <Countdown label={t.endsIn} to={Date.parse(sale.endsAt)} />
            )}
          </div>
          <Heading>{sale.group?.title ?? sale.title}</Heading>
          {sale.group && <p>{sale.title}</p>}
          {sale.group && <Picker sale={sale} now={now} />}
          <p class="row">
            {state === 'scheduled' && <span class="tag bad">{t.startsAt(slotName(startsAt, now))}</span>}
            {sale.unit && !sale.group && <span class="tag">{sale.unit}</span>}
            <span class="tag">
              {sale.group && sale.group.limitPerBuyer <= sale.limitPerBuyer
                ? t.groupLimit(sale.group.limitPerBuyer)
                : t.limit(sale.limitPerBuyer)}
            </span>
          </p>
          <Claimed sale={sale} />
          {sale.description && <p class="description muted">{sale.description}</p>}
        </div>
        {own.map((order) => (
          <OrderCard key={order.id} sale={sale} order={order} isNew={order.id === wonId} onChange={put} />
        ))}
        <LineStatus {...{ sale, standing, isDrawing }} />
        {canJoin || isInLine(standing) ? (
          !isDrawing && <LineBox {...{ sale, isDraw, allowance, standing }} onChange={setStanding} />
        ) : (
          // The limit may have been used on another device.
          <BuyBox
            {...{ sale, state, allowance, onOrder }}
            onRefusal={(code) => code === 'limit_reached' && refresh().catch(() => {})}
          />
        )}
      </div>
    </div>
  );
}

export function SalePage({ saleId }: { saleId: string }) {
  const [sale, setSale] = useState<Sale>();
  const [problem, setProblem] = useState('');
  const load = () =>
    getPublic<Sale>(`/sales/${encodeURIComponent(saleId)}`).then(setSale, (error) => setProblem(codeOf(error)));
  usePoll(load, sale?.state === 'ended' || problem === 'not_found' ? 30_000 : 2000, []);
  return (
    <>
      <Link to="" class="back muted">
        ‹ {t.allSales}
      </Link>
      {sale ? (
        <Offer sale={sale} />
      ) : (
        <p class="empty" role="status">
          {problem ? problemText(problem) : t.loading}
        </p>
      )}
    </>
  );
}
