import { useEffect, useState } from 'preact/hooks';
import { onSubmit } from '../common/forms.js';
import { useStore } from '../common/store.js';
import type { Order, Sale } from '../common/views.js';
import { codeOf } from './api.js';
import { buy, PATIENCE_MS } from './buy.js';
import { serverNow } from './clock.js';
import { Quantity } from './sale-parts.js';
import { readNote, session } from './session.js';
import { askToSignIn } from './sign-in.js';
import { duration, problemText, t } from './words.js';

interface Props {
  sale: Sale;
  state: Sale['state'];
  /** Units that this buyer may still take. */
  allowance: number;
  onOrder(order: Order): void;
  onRefusal(code: string): void;
}

export function BuyBox({ sale, state, allowance, onOrder, onRefusal }: Props) {
  const buyer = useStore(session);
  const [phase, setPhase] = useState<'idle' | 'queued' | 'retrying'>('idle');
  const [refusal, setRefusal] = useState('');
  const [firstState] = useState(state);
  const click = buyer ? readNote(sale.id).click : undefined;

  async function pursue(quantity: number) {
    setPhase('queued');
    setRefusal('');
    try {
      onOrder(await buy(sale, quantity, () => setPhase('retrying')));
    } catch (error) {
      setRefusal(codeOf(error));
      onRefusal(codeOf(error));
    }
    setPhase('idle');
  }

  useEffect(() => {
    if (click && serverNow() - click.at < PATIENCE_MS) void pursue(click.quantity);
  }, []);
  useEffect(() => {
    if (state === 'open') setRefusal((code) => (['sold_out', 'paused', 'not_started'].includes(code) ? '' : code));
  }, [state]);

  // A click with no answer may have won the last unit, so it can be asked about whatever the state.
  const canBuy = phase === 'idle' && (click !== undefined || (state === 'open' && allowance > 0));
  const mustSignIn = !buyer && state !== 'ended';
  let label = state === 'open' && sale.price.amount === 0 ? t.claim : t.states[state];
  if (allowance <= 0) label = t.limitReached;
  if (click) label = t.states.open;
  if (mustSignIn && (state === 'open' || state === 'scheduled')) label = t.signInToBuy;
  if (phase !== 'idle') label = t.inQueue;
  const isEnabled = canBuy || label === t.signInToBuy;

  const mayReturn = state === 'sold_out' && sale.mayReturn && allowance > 0;
  const notes = [
    phase === 'retrying' && t.retrying,
    refusal && problemText(refusal),
    mayReturn && t.mayReturn(duration(sale.holdSeconds)),
  ];
  const submit = onSubmit(({ quantity = '1' }) => isEnabled && (buyer ? pursue(Number(quantity)) : askToSignIn()));

  return (
    <form class={`buy stack${allowance > 0 ? ' docked' : ''}`} onSubmit={submit}>
      <p role="status" class="notice">
        {notes.filter(Boolean).join('\n')}
      </p>
      <p role="status" class="unseen">
        {phase === 'queued' ? t.inQueue : state === 'open' && firstState !== 'open' && t.isOpen}
      </p>
      <div class="actions">
        <Quantity most={allowance} />
        {/* Not `disabled`: a keyboard user can rest on the button and wait for the start. */}
        <button type="submit" class="primary big" aria-disabled={!isEnabled}>
          {label}
        </button>
      </div>
    </form>
  );
}
