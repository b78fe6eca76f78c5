import { useState } from 'preact/hooks';
import type { Activity } from '../../src/client/index.js';
import { useRead } from './api.js';
import { Chart } from './chart.js';
import { Alert, words } from './parts.js';

const SPANS = { 300: 'Last 5 minutes', 3600: 'Last hour', 86400: 'Last day', 31536000: 'Whole sale' };
const COUNTS = [
  ['available', 'Available', '#2563eb'],
  ['held', 'Held', '#d97706'],
  ['sold', 'Sold', '#15803d'],
] as const;
/** An audit reads every order, so past this many entries it runs only when asked. */
const MAX_AUTO_AUDIT = 20_000;

function Audit({ saleId, repeats }: { saleId: string; repeats: boolean }) {
  const { data, error, reload } = useRead((client) => client.auditSale({ saleId }), [saleId], repeats ? 15_000 : null);
  return (
    <>
      <Alert>{error}</Alert>
      <p role="status" class={`notice ${data && (data.ok ? 'good' : 'bad')}`}>
        {data ? (data.ok ? 'Sound: orders, journal, payments and gate agree.' : data.problems.join('\n')) : 'Counting…'}
      </p>
      <div>
        <button type="button" onClick={reload}>
          Audit again
        </button>
      </div>
    </>
  );
}

function Refusals({ refusals }: Pick<Activity, 'refusals'>) {
  const rows = Object.entries(refusals).sort(([, a], [, b]) => b - a);
  if (rows.length === 0) return <p class="muted">Nobody has been refused.</p>;
  return (
    <ul class="bars">
      {rows.map(([code, total]) => (
        <li key={code}>
          <span>{words(code)}</span>
          <span>
            <i style={{ width: `${(100 * total) / (rows[0]?.[1] ?? 1)}%` }} />
          </span>
          <b>{total.toLocaleString()}</b>
        </li>
      ))}
    </ul>
  );
}

export function Live({ saleId }: { saleId: string }) {
  const [seconds, setSeconds] = useState('300');
  const [wantsAudit, setWantsAudit] = useState(false);
  const { data, error } = useRead(
    (client) => client.getActivity({ saleId, seconds: Number(seconds) }),
    [saleId, seconds],
    seconds === '300' ? 1000 : 5000,
  );
  const steps = data?.steps ?? [];
  const times = steps.map(({ at }) => Date.parse(at) / 1000);
  const rates = steps.map(({ placed }) => Math.round((10 * placed) / (data?.stepSeconds ?? 1)) / 10);
  const isSmall = data !== undefined && data.journalSeq <= MAX_AUTO_AUDIT;
  const figures = [
    ...COUNTS.map(([name, label]) => [label, data?.sale[name]] as const),
    // The last step is still going on.
    ['Orders a second', rates[rates.length - 2]],
    ['In the queue', data?.queued],
    ...(data?.sale.waitlist || data?.sale.draw ? [['In line', data.sale.inLine]] : []),
  ];

  return (
    <>
      <Alert>{error}</Alert>
      <dl class="figures">
        {figures.map(([label, value]) => (
          <div key={label} class="card">
            <dt>{label}</dt>
            <dd>{value?.toLocaleString() ?? '–'}</dd>
          </div>
        ))}
      </dl>
      <div class="filters">
        <select aria-label="Time span" onChange={(event) => setSeconds(event.currentTarget.value)}>
          {Object.entries(SPANS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </div>
      <div class="halves">
        <Chart
          title="Units"
          times={times}
          lines={COUNTS.map(([name, label, colour]) => ({ label, colour, values: steps.map((step) => step[name]) }))}
        />
        <Chart title="Order rate" times={times} lines={[{ label: 'A second', colour: '#7c3aed', values: rates }]} />
        <section class="card stack">
          <h2>Refusals</h2>
          {data && <Refusals refusals={data.refusals} />}
        </section>
        <section class="card stack">
          <h2>Audit</h2>
          {isSmall || wantsAudit ? (
            <Audit saleId={saleId} repeats={isSmall} />
          ) : (
            <div>
              <button type="button" onClick={() => setWantsAudit(true)}>
                Run the audit
              </button>
            </div>
          )}
        </section>
      </div>
    </>
  );
}
