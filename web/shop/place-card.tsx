import type { OwnPlace, Sale, SaleState } from '../../src/client/index.js';
import { PATIENTLY } from './api.js';
import type { Buyer } from './buyer.js';
import { GiveUp } from './give-up.js';
import { useAction } from './use-action.js';
import { isInLine, type Own } from './use-standing.js';
import { t } from './words.js';

interface Props {
  sale: Sale;
  state: SaleState;
  now: number;
  buyer: Buyer;
  own: Own;
  place: OwnPlace;
}

function tell({ state, own, place }: Props, isDrawing: boolean): (string | false)[] {
  const { status, position, ticket } = place;
  const ticketText = ticket !== null && t.ticket(ticket);
  if (status === 'served' || status === 'left') return [];
  if (status === 'passed' || status === 'closed') return [t[status], ticketText];
  const hasShare = own.standing.allowance === 0 && ['sale', 'group'].includes(own.standing.limitedBy);
  const entered = isDrawing ? t.drawing : t.entered;
  const promise = status === 'waiting' ? t.orderAppears : !isDrawing && t.comeBack;
  return [
    status === 'waiting' ? t.waiting(position ?? 0) : entered,
    ticketText,
    hasShare ? t.willBePassed : promise,
    state === 'paused' && t.linePaused,
  ];
}

/** The buyer's place in the waitlist, or their entry to the draw. */
export function PlaceCard(props: Props) {
  const { sale, now, buyer, own, place } = props;
  const { callout, run } = useAction(own.reload);
  const isDrawing = place.status === 'entered' && now >= Date.parse(sale.startsAt);
  const lines = tell(props, isDrawing).filter(Boolean);
  if (lines.length === 0 && !callout) return null;

  const leave = () => run(() => buyer.client.leaveLine({ saleId: sale.id }, PATIENTLY).then(own.putPlace));
  const isDrawn = place.status === 'waiting' && place.ticket !== null;
  const question = place.status === 'entered' ? t.reallyWithdraw : isDrawn ? t.reallyLeaveDrawn : t.reallyLeave;
  return (
    <section class="card stack place">
      <div role="status">
        {lines.map((line, i) => (
          <p key={line} class={i === 0 ? 'result' : undefined}>
            {line}
          </p>
        ))}
      </div>
      <p role="status" class="callout">
        {callout?.text}
      </p>
      {isInLine(place) && !isDrawing && (
        <div class="muted small">
          <GiveUp label={t.leave} question={question} act={leave} />
        </div>
      )}
    </section>
  );
}
