import { useEffect, useState } from 'preact/hooks';
import type { Order, WayToPay } from '../../src/client/index.js';
import { isLive } from '../../src/domain/order.js';
import { Dialog } from '../common/dialog.js';
import { onSubmit } from '../common/forms.js';
import { PATIENTLY } from './api.js';
import { useDetails } from './details.js';
import { GiveUp } from './give-up.js';
import { Notice } from './notices.js';
import { QrCode } from './qr-code.js';
import { Countdown } from './sale-parts.js';
import type { Buyer } from './session.js';
import { useAction } from './use-action.js';
import { useNow } from './use-now.js';
import type { Own } from './use-standing.js';
import { price, t } from './words.js';

const TONES: Record<string, string> = { held: 'warn', confirmed: 'good' };
const nameOf = (provider: string) => t.providers[provider] ?? provider;

export function StatusTag({ order: { status } }: { order: Order }) {
  return <span class={`tag ${TONES[status] ?? ''}`}>{t.statuses[status] ?? status}</span>;
}

function QrDialog({ way, onClose }: { way: WayToPay; onClose(): void }) {
  const title = t.scan(nameOf(way.provider));
  return (
    <Dialog title={title} onClose={onClose}>
      <div class="stack">
        <QrCode text={way.url} label={title} />
        <div class="row spread">
          <strong>{price(way.amount)}</strong>
          <Countdown label={t.payWithin} to={Date.parse(way.expiresAt)} />
        </div>
        <button type="button" onClick={onClose}>
          {t.close}
        </button>
      </div>
    </Dialog>
  );
}

/** Why an order from the line is for fewer units than were asked for, if it is. */
function shortfallOf(order: Order, { place, standing }: Own): string | undefined {
  if (place?.orderId !== order.id || place.quantity <= order.quantity || !isLive(order.status)) return undefined;
  const isAtLimit = standing.allowance === 0 && (standing.limitedBy === 'sale' || standing.limitedBy === 'group');
  return (isAtLimit ? t.fewerByLimit : t.fewerByStock)(place.quantity, order.quantity);
}

export function OrderCard({ order, buyer, own }: { order: Order; buyer: Buyer; own: Own }) {
  const { askFor, payWith } = own.standing;
  const ref = { saleId: order.saleId, orderId: order.id };
  const { busy, notice, run, clear } = useAction(own.reload);
  useEffect(clear, [order.status]);
  const details = useDetails(order, askFor);
  const [qr, setQr] = useState<WayToPay>();
  const expiresAt = Date.parse(order.expiresAt ?? '') || 0;
  const canPay = useNow(expiresAt) < expiresAt && order.status === 'held';
  const providers = canPay ? payWith : [];
  const owesDetails = order.status === 'confirmed' && !details.areSaved;

  async function saveAndPay(provider: string | undefined, form: HTMLFormElement): Promise<string | undefined> {
    const { unanswered } = details;
    if (unanswered) {
      (form.elements.namedItem(unanswered) as HTMLElement).focus();
      return t.fillIn(t.details[unanswered]);
    }
    if (details.isChanged) {
      const change = { ...ref, details: { ...order.details, ...details.answers } };
      own.putOrder(await buyer.client.setDetails(change, PATIENTLY));
    }
    details.forgetDraft();
    if (!provider) return t.saved;
    const returnUrl = `${location.origin}${location.pathname}?sale=${order.saleId}`;
    const way = await buyer.client.pay({ ...ref, provider, returnUrl }, PATIENTLY);
    if (way.type === 'qr') setQr(way);
    else location.assign(way.url);
    return undefined;
  }

  const cancel = () => run(() => buyer.client.cancelOwnOrder(ref, PATIENTLY).then(own.putOrder));
  const form = (
    <form class="stack" onSubmit={onSubmit(({ provider = providers[0] }, at) => run(() => saveAndPay(provider, at)))}>
      {details.inputs}
      {providers.map((provider) => (
        <button key={provider} type="submit" name="provider" value={provider} class="primary big" aria-disabled={busy}>
          {t.payWith(nameOf(provider))}
        </button>
      ))}
      {askFor.length > 0 && providers.length === 0 && (
        <button type="submit" class={owesDetails ? 'primary big' : undefined} aria-disabled={busy}>
          {t.save}
        </button>
      )}
    </form>
  );
  const shortfall = shortfallOf(order, own);

  return (
    <section class={`card stack order ${order.status}`} aria-label={`${t.order} ${order.id}`}>
      <div class="row spread">
        <p role="status" class="result">
          {order.status === 'held' && !canPay ? t.checking : t.results[order.status]}
        </p>
        <StatusTag order={order} />
      </div>
      <div class="row spread">
        <span>
          {order.title} × {order.quantity}
        </span>
        <strong>{price(order.total)}</strong>
      </div>
      {shortfall && <p>{shortfall}</p>}
      {canPay && <Countdown label={t.payWithin} to={expiresAt} />}
      {canPay && providers.length === 0 && <p>{t.shopTakesPayment}</p>}
      {owesDetails && <p class="notice">{t.detailsOwed}</p>}
      {(canPay || owesDetails) && form}
      {order.status === 'confirmed' && !owesDetails && askFor.length > 0 && (
        <details>
          <summary>{t.editDetails}</summary>
          {form}
        </details>
      )}
      <Notice text={notice?.text} />
      <div class="row spread muted small">
        <span>
          {t.order} {order.id}
        </span>
        {canPay && <GiveUp label={t.cancel} question={t.reallyCancel} act={cancel} />}
      </div>
      {canPay && qr && <QrDialog way={qr} onClose={() => setQr(undefined)} />}
    </section>
  );
}
