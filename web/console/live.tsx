import { useState } from 'preact/hooks';
import type { Activity } from '../../src/client/index.js';
import { Chart } from './chart.js';
import { Alert } from './parts/callouts.js';
import { useRead } from './use-read.js';
import { t, word } from './words/index.js';

const SPANS = { 300: t('Last 5 minutes'), 3600: t('Last hour'), 86400: t('Last 24 hours'), 31536000: t('Whole sale') };
const COUNTS = [
  ['available', t('Available'), '#2563eb'],
  ['held', t('Held'), '#d97706'],
  ['sold', t('Sold'), '#15803d'],
] as const;
/** An audit reads every order, so past this many entries it runs only when asked. */
const MAX_AUTO_AUDIT = 20_000;

function Audit({ saleId, repeats }: { saleId: string; repeats: boolean }) {
  const { data, error, reload } = useRead((client) => client.auditSale({ saleId }), [saleId], repeats ? 15_000 : null);
  return (
    <>
      <Alert>{error}</Alert>
      <p role="status" class={`callout ${data && (data.ok ? 'good' : 'bad')}`}>
        {data
          ? data.ok
            ? t('Sound: orders, journal, payments and gate agree.')
            : [t('The audit found problems:'), ...data.problems].join('\n')
          : t('Counting…')}
      </p>
      <div>
        <button type="button" onClick={reload}>
          {t('Audit again')}
        </button>
      </div>
    </>
  );
}

function Refusals({ refusals }: Pick<Activity, 'refusals'>) {
  const rows = Object.entries(refusals).sort(([, a], [, b]) => b - a);
  if (rows.length === 0) return <p class="muted">{t('Nobody has been refused.')}</p>;
  return (
    <ul class="bars">
      {rows.map(([code, total]) => (
        <li key={code}>
          <span>{word(code)}</span>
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
    [t('Orders a second'), rates[rates.length - 2]],
    [t('In the queue'), data?.queued],
    ...(data?.sale.waitlist || data?.sale.draw ? [[t('In line'), data.sale.inLine]] : []),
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
        <select aria-label={t('Time span')} onChange={(event) => setSeconds(event.currentTarget.value)}>
          {Object.entries(SPANS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </div>
      <div class="halves">
        <Chart
          title={t('Units')}
          times={times}
          lines={COUNTS.map(([name, label, colour]) => ({ label, colour, values: steps.map((step) => step[name]) }))}
        />
        <Chart
          title={t('Order rate')}
          times={times}
          lines={[{ label: t('A second'), colour: '#7c3aed', values: rates }]}
        />
        <section class="card stack">
          <h2>{t('Refusals')}</h2>
          {data && <Refusals refusals={data.refusals} />}
        </section>
        <section class="card stack">
          <h2>{t('Audit')}</h2>
          {isSmall || wantsAudit ? (
            <Audit saleId={saleId} repeats={isSmall} />
          ) : (
            <div>
              <button type="button" onClick={() => setWantsAudit(true)}>
                {t('Run the audit')}
              </button>
            </div>
          )}
        </section>
      </div>
    </>
  );
}
