import { useState } from 'preact/hooks';
import { ACTORS } from '../../src/domain/journal.js';
import { type Column, PagedTable, words } from './parts.js';
import { showTime } from './zone.js';

interface Entry {
  seq: number;
  at: string;
  type: string;
  actor: string;
  counts: { available: number; held: number; sold: number };
  orderId?: string;
  buyerId?: string;
  quantity?: number;
  stock?: number;
  delta?: number;
  note?: string | null;
}

function units({ delta, stock, quantity }: Entry) {
  const added = delta ?? stock;
  return added === undefined ? quantity : added.toLocaleString(undefined, { signDisplay: 'exceptZero' });
}

const COLUMNS: Column<Entry>[] = [
  ['No.', ({ seq }) => seq, 'number'],
  ['Time', ({ at }) => showTime(at), 'code'],
  [
    'What',
    ({ type, orderId, note }) => (
      <>
        {orderId ? <a href={`#/orders/${orderId}`}>{words(type)}</a> : words(type)}
        <small class="muted">{note}</small>
      </>
    ),
  ],
  ['Who', ({ actor, buyerId }) => (buyerId ? `${actor}${actor === 'buyer' ? '' : ' for'} ${buyerId}` : actor)],
  ['Units', units, 'number'],
  ['Available', ({ counts }) => counts.available.toLocaleString(), 'number'],
  ['Held', ({ counts }) => counts.held.toLocaleString(), 'number'],
  ['Sold', ({ counts }) => counts.sold.toLocaleString(), 'number'],
];

export function History({ saleId }: { saleId: string }) {
  const [actor, setActor] = useState('');
  const path = `/sales/${saleId}/journal${actor && `?actor=${actor}`}`;
  return (
    <>
      <div class="filters">
        <select aria-label="Made by" onChange={(event) => setActor(event.currentTarget.value)}>
          <option value="">Made by anyone</option>
          {ACTORS.map((name) => (
            <option key={name} value={name}>
              Made by {name}
            </option>
          ))}
        </select>
      </div>
      <PagedTable key={path} path={path} label="History" columns={() => COLUMNS} />
    </>
  );
}
