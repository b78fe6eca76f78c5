import { useEffect } from 'preact/hooks';
import type { Order, WayToPay } from '../../src/client/index.js';
import { isLive } from '../../src/domain/order.js';
import { Dialog } from '../common/dialog.js';
import { onSubmit } from '../common/forms.js';
import { PATIENTLY } from './api.js';
import type { Buyer } from './buyer.js';
import { Callout } from './callouts.js';
import { useDetails } from './details.js';
import { GiveUp } from './give-up.js';
import { Refunds, StatusTag, statusOf, TimeToPay } from './order-parts.js';
import { QrCode } from './qr-code.js';
import { Countdown } from './sale-parts.js';
import { useAction } from './use-action.js';
import { useNow } from './use-now.js';
import { usePaying } from './use-paying.js';
import type { Own } from './use-standing.js';
import { price, providerName, t } from './words.js';

function QrDialog({ way, modules, onClose }: { way: WayToPay; modules: boolean[][]; onClose(): void }) {
  const title = t.scan(providerName(way.provider));
  return (
    <Dialog title={title} onClose={onClose}>
      <div class="stack">
        <QrCode modules={modules} label={title} />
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

function resultOf(order: Order, canPay: boolean): string {
  if (order.status === 'held' && !canPay) return t.checking;
  if (order.status === 'held' && order.unitPrice.amount === 0) return t.confirmInTime;
  // The refunds say what became of the money.
  if (order.refunds.length > 0 && order.status === 'expired') return t.expiredAndPaid;
  return t.results[statusOf(order)];
}

export function OrderCard({ order, buyer, own }: { order: Order; buyer: Buyer; own: Own }) {
  const { payWith, payElsewhereWith } = own.standing;
  const ref = { saleId: order.saleId, orderId: order.id };
  const { busy, callout, run, clear } = useAction(own.reload);
  const cancelling = useAction(own.reload);
  useEffect(clear, [order.status]);
  const details = useDetails(order, own.standing, buyer.email);
  const { isOwing, total } = details;
  const isFree = total.amount === 0;
  const asksAny = details.inputs.length > 0;
  const paying = usePaying(order, buyer, own);
  const expiresAt = Date.parse(order.expiresAt ?? '') || 0;
  const isQueued = order.waitingToPaySince !== null;
  const canPay = (useNow(expiresAt) < expiresAt || isQueued) && order.status === 'held';
  const providers = canPay && !isFree ? payWith : [];

  async function save(): Promise<void> {
    // A free order that is held is confirmed by this.
    if (details.isChanged || (canPay && isFree))
      own.putOrder(await buyer.client.setDetails({ ...ref, ...details.change }, PATIENTLY));
    details.forgetDraft();
  }

  async function saveAndPay(provider: string | undefined, form: HTMLFormElement): Promise<string | undefined> {
    const { unanswered } = details;
    if (unanswered) {
      (form.elements.namedItem(unanswered.id) as HTMLElement).focus();
      return t.fillIn(unanswered.label);
    }
    return provider ? paying.pay(provider, save) : save().then(() => t.saved);
  }

  function cancel() {
    paying.stop();
    return cancelling.run(() => buyer.client.cancelOwnOrder(ref, PATIENTLY).then(own.putOrder));
  }

  const form = (
    <form class="stack" onSubmit={onSubmit(({ provider = providers[0] }, at) => run(() => saveAndPay(provider, at)))}>
      {details.inputs}
      {canPay && own.standing.shipping.length > 0 && <strong>{t.total(price(total))}</strong>}
      {providers.map((provider) => (
        <button
          key={provider}
          type="submit"
          name="provider"
          value={provider}
          class="primary big"
          part="button"
          aria-disabled={busy}
        >
          {provider === 'shop' ? t.toCheckout : t.payWith(providerName(provider))}
        </button>
      ))}
      {(asksAny || (canPay && isFree)) && providers.length === 0 && (
        <button type="submit" class={isOwing || (canPay && isFree) ? 'primary big' : undefined} aria-disabled={busy}>
          {canPay && isFree ? t.confirm : t.save}
        </button>
      )}
    </form>
  );
  const shortfall = shortfallOf(order, own);
  const { shipping } = order;
  const charges =
    shipping && !canPay ? [{ name: shipping.name, amount: shipping.fee }, ...order.charges] : order.charges;

  return (
    <section class={`card stack order ${order.status}`} part="order" aria-label={`${t.order} ${order.id}`}>
      <div class="row spread">
        <p role="status" class="result">
          {resultOf(order, canPay)}
        </p>
        <StatusTag order={order} />
      </div>
      <div class="row spread">
        <span>
          {order.title} × {order.quantity}
        </span>
        <strong>{price(total)}</strong>
      </div>
      {charges.map(({ name, amount }) => (
        <p key={name} class="muted small">
          {t.includes(name, price(amount))}
        </p>
      ))}
      {shortfall && <p>{shortfall}</p>}
      {order.refunds.length > 0 && (
        <div role="status">
          <Refunds order={order} />
        </div>
      )}
      {canPay && <TimeToPay order={order} />}
      <p role="status" class="callout">
        {canPay && isQueued && (busy ? t.stayToPay : t.tapToGoOn)}
      </p>
      {canPay && !isFree && providers.length + payElsewhereWith.length === 0 && <p>{t.shopTakesPayment}</p>}
      {isOwing && <p class="callout">{t.detailsOwed}</p>}
      {(canPay || isOwing) && form}
      {order.status === 'confirmed' && !isOwing && asksAny && (
        <details>
          <summary>{t.editDetails}</summary>
          {form}
        </details>
      )}
      {order.detailsLocked && isLive(order.status) && <p class="muted small">{t.problems.details_locked}</p>}
      <Callout text={(cancelling.callout ?? callout)?.text} />
      <div class="row spread muted small">
        <span>
          {t.order} {order.id}
        </span>
        {canPay && <GiveUp label={t.cancel} question={t.reallyCancel} act={cancel} />}
      </div>
      {canPay && paying.qr && <QrDialog {...paying.qr} onClose={paying.closeQr} />}
    </section>
  );
}
