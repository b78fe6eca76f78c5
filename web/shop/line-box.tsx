import { useEffect, useState } from 'preact/hooks';
import { onSubmit } from '../common/forms.js';
import { usePoll } from '../common/poll.js';
import type { Sale, Standing } from '../common/views.js';
import { apiUrl, asBuyer, codeOf, linePath } from './api.js';
import { Quantity } from './sale-parts.js';
import { readNote, session, writeNote } from './session.js';
import { askToSignIn } from './sign-in.js';
import { problemText, t } from './words.js';

export const isInLine = (standing?: Standing) => standing?.status === 'entered' || standing?.status === 'waiting';

/** The buyer's place. Only a buyer who has joined asks for it, and before a draw only once. */
export function useStanding(sale: Sale, buyerId: string | undefined, onServed: () => void) {
  const [standing, setStanding] = useState<Standing>();
  const hasJoined = buyerId !== undefined && readNote(sale.id).inLine;
  const isMoving =
    hasJoined && (!standing || standing.status === 'waiting' || (standing.status === 'entered' && sale.draw?.drawnAt));
  // Those far back move slowly, and are many.
  const pauseMs = Math.min(30_000, 3000 + 20 * (standing?.position ?? 0));
  usePoll(
    async (isCurrent) => {
      const found = hasJoined ? await asBuyer<Standing>('GET', linePath(sale.id)) : undefined;
      if (isCurrent()) setStanding(found);
    },
    isMoving ? pauseMs : null,
    [hasJoined, standing?.status],
  );
  useEffect(() => {
    if (standing?.status !== 'served') return;
    writeNote(sale.id, { hasOrders: true });
    onServed();
  }, [standing?.orderId]);
  return { standing: buyerId ? standing : undefined, setStanding };
}

export function LineStatus({ sale, standing, isDrawing }: Pick<Props, 'sale' | 'standing'> & { isDrawing: boolean }) {
  const texts: Record<string, string> = {
    entered: isDrawing ? t.drawing : t.entered,
    waiting: t.waiting(standing?.position ?? 0),
    passed: t.passed,
    closed: t.closed,
  };
  const ticket = standing?.ticket && standing.status !== 'left' && t.ticket(standing.ticket);
  return (
    <>
      <p role="status" class="notice good">
        {[texts[standing?.status ?? ''], ticket].filter(Boolean).join('\n')}
      </p>
      {sale.draw && (
        <p class="muted small">
          <a href={apiUrl(`/sales/${sale.id}/draw`)}>{t.checkDraw}</a> · SHA-256 {sale.draw.commitment}
        </p>
      )}
    </>
  );
}

interface Props {
  sale: Sale;
  isDraw: boolean;
  allowance: number;
  standing: Standing | undefined;
  onChange(standing: Standing): void;
}

export function LineBox({ sale, isDraw, allowance, standing, onChange }: Props) {
  const [problem, setProblem] = useState('');
  const [busy, setBusy] = useState(false);
  const isIn = isInLine(standing);

  async function toggle(quantity: number) {
    setBusy(true);
    setProblem('');
    try {
      const next = await (isIn
        ? asBuyer<Standing>('DELETE', linePath(sale.id))
        : asBuyer<Standing>('POST', linePath(sale.id), { quantity }));
      writeNote(sale.id, { inLine: true });
      onChange(next);
    } catch (error) {
      setProblem(problemText(codeOf(error)));
    }
    setBusy(false);
  }

  const submit = onSubmit(({ quantity = '1' }) => busy || (session.value ? toggle(Number(quantity)) : askToSignIn()));
  return (
    <form class={`buy stack${isIn ? '' : ' docked'}`} onSubmit={submit}>
      <p role="status" class="notice">
        {problem || (!isIn && (isDraw ? t.drawHint : `${t.states.sold_out} · ${t.waitlistHint}`))}
      </p>
      <div class="actions">
        {!isIn && <Quantity most={allowance} />}
        <button type="submit" class={isIn ? 'big' : 'primary big'} aria-disabled={busy}>
          {isIn ? t.leave : isDraw ? t.enter : t.joinWaitlist}
        </button>
      </div>
    </form>
  );
}
