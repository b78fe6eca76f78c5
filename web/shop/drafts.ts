import type { Fields } from '../common/forms.js';
import { inTab } from '../common/storage.js';

/** Details that were typed and not yet saved. They outlive a reload, but neither the tab nor the buyer's sign-in. */
interface Drafts {
  buyerId?: string | undefined;
  byOrder?: Record<string, Fields | undefined>;
}

const read = (): Drafts => JSON.parse(inTab.get('drafts') ?? '{}');

export function keepDraftsOf(buyerId: string | undefined): void {
  if (read().buyerId !== buyerId) inTab.set('drafts', JSON.stringify({ buyerId }));
}

export const draftOf = (orderId: string): Fields => read().byOrder?.[orderId] ?? {};

export function saveDraft(orderId: string, fields: Fields): void {
  const { buyerId, byOrder } = read();
  inTab.set('drafts', JSON.stringify({ buyerId, byOrder: { ...byOrder, [orderId]: fields } }));
}
