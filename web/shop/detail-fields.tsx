import { useState } from 'preact/hooks';
import type { Order, Sale } from '../common/views.js';
import { t } from './words.js';

const KINDS = {
  name: { type: 'text', autocomplete: 'name', maxLength: 100 },
  phone: { type: 'tel', autocomplete: 'tel', maxLength: 30 },
  email: { type: 'email', autocomplete: 'email', maxLength: 200 },
  address: { type: 'text', autocomplete: 'street-address', maxLength: 500 },
} as const;

export function DetailFields({ fields, order }: { fields: Sale['askFor']; order: Order }) {
  // As first seen, so that a refresh of the order does not touch what is being typed.
  const [details] = useState(order.details);
  return (
    <>
      {fields.map((field) => (
        <label key={field}>
          <span>{t.details[field]}</span>
          <input name={field} required defaultValue={String(details?.[field] ?? '')} {...(KINDS[field] as object)} />
        </label>
      ))}
    </>
  );
}
