import { useEffect, useState } from 'preact/hooks';
import type { Sale, SaleState } from '../../src/client/index.js';
import { isLive } from '../../src/domain/order.js';
import { Dialog } from '../common/dialog.js';
import { onSubmit } from '../common/forms.js';
import { PATIENTLY } from './api.js';
import type { Buyer } from './buyer.js';
import { useHost } from './host.js';
import { nextStep, type Step } from './next-step.js';
import { Quantity } from './sale-parts.js';
import { useAction } from './use-action.js';
import { useClick } from './use-click.js';
import { isInLine, type Own } from './use-standing.js';
import { price, t } from './words.js';

/** After these the page has been behind. The crowd's refusals are not among them, and cost no further read. */
const SURPRISES = ['limit_reached', 'idempotency_key_reused', 'draw_closed', 'not_eligible', 'too_many_unpaid'];

interface Props {
  sale: Sale;
  state: SaleState;
  now: number;
  buyer: Buyer | undefined;
  own: Own;
}

/** Buys, joins the waitlist, or enters the draw. */
export function MainButton({ sale, state, now, buyer, own }: Props) {
  const { busy, callout, run, clear } = useAction(
    ({ code, isUndecided }) => (isUndecided || SURPRISES.includes(code)) && own.reload(),
  );
  const { askToSignIn } = useHost();
  const click = useClick(sale, buyer, own, run);
  const [isAsking, setAsking] = useState(false);
  const [firstState] = useState(state);
  const [firstQuantity] = useState(click.unanswered?.quantity ?? 1);
  const isWaiting = isInLine(own.place);
  useEffect(() => {
    if (callout?.code !== (state === 'open' ? 'in_stock' : state)) clear();
  }, [state, own.place?.status]);
  // The question was about the step of then.
  useEffect(() => setAsking(false), [state]);

  let step: Step = nextStep(sale, state, now, buyer && own);
  // It may have won the last unit, so it can be asked about whatever the state.
  if (click.unanswered) step = { label: t.tryAgain, act: 'buy', hint: t.unanswered };
  else if (isWaiting && !busy) return null;
  if (click.phase !== 'idle') step = { label: t.inQueue, hint: click.phase === 'retrying' ? t.retrying : undefined };

  const isEnabled = step.act !== undefined && !busy;
  const hasOrder = own.orders.some(({ status }) => isLive(status));
  // The button that has just bought must not buy again at a touch.
  const mustAsk = hasOrder && step.act !== undefined && !click.unanswered;

  const act = onSubmit(({ quantity: typed = '1' }) => {
    const quantity = Number(typed);
    setAsking(false);
    if (!isEnabled) return;
    if (!buyer) askToSignIn();
    else if (step.act === 'buy') void run(() => click.press(quantity));
    else
      void run(() =>
        buyer.client.joinLine({ saleId: sale.id, quantity }, { ...PATIENTLY, pass: own.pass() }).then(own.putPlace),
      );
  });
  const quantity = <Quantity most={own.standing.allowance} first={firstQuantity} />;

  return (
    <div class={`buy stack${hasOrder ? '' : ' docked'}`}>
      <p role="status" class="callout">
        {[...new Set([callout?.text, step.hint])].filter(Boolean).join('\n')}
      </p>
      <p role="status" class="unseen">
        {click.phase === 'queued' ? t.inQueue : state === 'open' && firstState !== 'open' && t.isOpen}
      </p>
      {mustAsk ? (
        <button type="button" class="big" onClick={() => setAsking(true)}>
          {step.act === 'buy' ? t.buyMore : t.waitForMore}
        </button>
      ) : (
        <form class="actions" onSubmit={act}>
          {quantity}
          {/* Not `disabled`: a keyboard user can rest on the button and wait for the start. */}
          <button type="submit" class="primary big" part="button" aria-disabled={!isEnabled}>
            {step.label}
          </button>
        </form>
      )}
      {mustAsk && isAsking && (
        <Dialog title={t.reallyMore(price(sale.price))} onClose={() => setAsking(false)}>
          <form class="stack" onSubmit={act}>
            <button type="button" onClick={() => setAsking(false)}>
              {t.notNow}
            </button>
            <div class="actions">
              {quantity}
              <button type="submit" class="primary big">
                {step.label}
              </button>
            </div>
          </form>
        </Dialog>
      )}
    </div>
  );
}
