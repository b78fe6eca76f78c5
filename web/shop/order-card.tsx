import { useEffect, useRef, useState } from 'preact/hooks';
import { Dialog } from '../common/dialog.js';
import { type Fields, onSubmit } from '../common/forms.js';
import type { Order, Sale, WayToPay } from '../common/views.js';
import { asBuyer, codeOf, orderPath } from './api.js';
import { useNow } from './clock.js';
import { DetailFields } from './detail-fields.js';
import { QrCode } from './qr-code.js';
import { Countdown } from './sale-parts.js';
import { price, problemText, t } from './words.js';

const TONES: Record<string, string> = { held: 'warn', confirmed: 'good' };
const nameOf = (provider: string) => t.providers[provider] ?? provider;

export function StatusTag({ order: { status } }: { order: Order }) {
  return <span class={`tag ${TONES[status] ?? ''}`}>{t.statuses[status] ?? status}</span>;
}

interface Props {
  sale: Sale;
  order: Order;
  /** Just won, so it takes the focus. */
  isNew: boolean;
  onChange(order: Order): void;
}

export function OrderCard({ sale, order, isNew, onChange }: Props) {
  const [message, setMessage] = useState('');
  const [busy, setBusy] = useState(false);
  const [qr, setQr] = useState<WayToPay>();
  const [cancelling, setCancelling] = useState(false);
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!isNew) return;
    card.current?.focus({ preventScroll: true });
    card.current?.scrollIntoView({ block: 'center' });
  }, [isNew]);
  const expiresAt = Date.parse(order.expiresAt ?? '') || 0;
  const canPay = useNow(expiresAt) < expiresAt && order.status === 'held';
  const asks = order.total.amount > 0 && sale.askFor.length > 0;

  async function attempt(work: () => Promise<unknown>) {
    setBusy(true);
    setMessage('');
    await work().catch((error) => setMessage(problemText(codeOf(error))));
    setBusy(false);
  }

  async function saveAndPay({ provider = sale.payWith[0], ...details }: Fields) {
    if (asks) onChange(await asBuyer('PATCH', orderPath(order), { details: { ...order.details, ...details } }));
    if (!canPay || !provider) return setMessage(t.saved);
    const returnUrl = `${location.origin}${location.pathname}?sale=${sale.id}`;
    const way = await asBuyer<WayToPay>('POST', `${orderPath(order)}/payment`, { provider, returnUrl });
    if (way.type === 'qr') setQr(way);
    else location.assign(way.url);
  }

  function cancel() {
    setCancelling(false);
    void attempt(async () => onChange(await asBuyer('POST', `${orderPath(order)}/cancel`)));
  }

  const providers = canPay ? sale.payWith : [];
  const form = (
    <form class="stack" onSubmit={onSubmit((fields) => busy || attempt(() => saveAndPay(fields)))}>
      {asks && <DetailFields fields={sale.askFor} order={order} />}
      {providers.map((provider) => (
        <button key={provider} type="submit" name="provider" value={provider} class="primary big" aria-disabled={busy}>
          {t.payWith(nameOf(provider))}
        </button>
      ))}
      {asks && providers.length === 0 && (
        <button type="submit" aria-disabled={busy}>
          {t.save}
        </button>
      )}
    </form>
  );

  return (
    <section ref={card} tabIndex={-1} class={`card stack order ${order.status}`} aria-label={`${t.order} ${order.id}`}>
      <div class="row spread">
        <strong>
          {price(order.total)}
          {order.quantity > 1 && (
            <span class="muted">
              {' '}
              ({price(order.unitPrice)} × {order.quantity})
            </span>
          )}
        </strong>
        <StatusTag order={order} />
      </div>
      <p role="status" class="result">
        {order.status === 'held' && !canPay ? t.checking : t.results[order.status]}
      </p>
      {canPay && <Countdown label={t.payWithin} to={expiresAt} />}
      {canPay && providers.length === 0 && <p>{t.shopTakesPayment}</p>}
      {canPay && form}
      {order.status === 'confirmed' && asks && (
        <details>
          <summary>{t.editDetails}</summary>
          {form}
        </details>
      )}
      <p role="status" class="notice">
        {message}
      </p>
      <div class="row spread muted small">
        <span>
          {t.order} {order.id}
        </span>
        {canPay && (
          <button type="button" class="plain" onClick={() => setCancelling(true)}>
            {t.cancel}
          </button>
        )}
      </div>
      {canPay && qr && (
        <Dialog title={t.scan(nameOf(qr.provider))} onClose={() => setQr(undefined)}>
          <div class="stack">
            <QrCode text={qr.url} label={t.scan(nameOf(qr.provider))} />
            <div class="row spread">
              <strong>{price(qr.amount)}</strong>
              <Countdown label={t.payWithin} to={expiresAt} />
            </div>
            <button type="button" onClick={() => setQr(undefined)}>
              {t.close}
            </button>
          </div>
        </Dialog>
      )}
      {canPay && cancelling && (
        <Dialog title={t.reallyCancel} onClose={() => setCancelling(false)}>
          <div class="row">
            <button type="button" class="primary" onClick={() => setCancelling(false)}>
              {t.keep}
            </button>
            <button type="button" onClick={cancel}>
              {t.cancel}
            </button>
          </div>
        </Dialog>
      )}
    </section>
  );
}
