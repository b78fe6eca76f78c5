import { useState } from 'preact/hooks';
import type { Destination } from '../../src/client/index.js';
import { EVENT_TYPES, FEED_START } from '../../src/domain/event.js';
import type { Fields } from '../common/forms.js';
import { admin } from './api.js';
import { Confirm, PauseButtons, ShownOnce } from './parts/buttons.js';
import { Alert } from './parts/callouts.js';
import { Check, Choice, Field } from './parts/fields.js';
import { type Column, Table } from './parts/table.js';
import { Pair, Tag, Title } from './parts/text.js';
import { readTime } from './typed.js';
import { useRead } from './use-read.js';
import { explain } from './words/explain.js';
import { t } from './words/index.js';
import { LABELS } from './words/labels.js';
import { showTime, zone } from './zone.js';

type Kind = 'Webhook' | 'Broker';

function Route({ webhook }: { webhook?: Destination }) {
  const [first] = useState(webhook);
  return (
    <>
      <Field label={LABELS.url} name="url" type="url" required defaultValue={first?.url} />
      <fieldset class="checks">
        <legend>{t('Events (all, if none is ticked)')}</legend>
        {EVENT_TYPES.map((type) => (
          <Check key={type} label={type} name={type} defaultChecked={first?.types?.includes(type)} />
        ))}
      </fieldset>
      <Check label={t('Also the events of test sales')} name="test" defaultChecked={first?.test} />
    </>
  );
}

function routeOf(fields: Fields) {
  const types = EVENT_TYPES.filter((type) => type in fields);
  return { url: fields.url ?? '', types: types.length > 0 ? types : null, test: 'test' in fields };
}

function ReplayFields() {
  const [from, setFrom] = useState('time');
  return (
    <>
      <Choice
        label={t('Send again')}
        options={{ time: t('The events since a time'), start: t('Every event') }}
        onChoose={setFrom}
      />
      {from === 'time' && (
        <Field label={`${t('Since')} (${zone.value})`} name="since" type="datetime-local" step={1} required />
      )}
      <p>{t('Events that it has not been sent yet are sent too. None is skipped.')}</p>
    </>
  );
}

const replayOf = ({ since }: Fields) => (since ? { since: readTime(t('Since'), since) } : { from: FEED_START });

export function Webhooks() {
  const { data, error, refresh } = useRead(
    (client) => Promise.all([client.listWebhooks(), client.listBrokers()]),
    [],
    2000,
  );
  const [webhooks, brokers] = data ?? [];
  const [secret, setSecret] = useState<string>();

  async function change(call: Promise<(Destination & { secret?: string }) | undefined>) {
    const changed = await call;
    await refresh();
    setSecret(changed?.secret);
  }

  function actions(kind: Kind, destination: Destination) {
    const { id, status } = destination;
    return (
      <div class="row">
        <PauseButtons
          isPaused={status === 'paused' || status === 'disabled'}
          set={(paused, options) => change(admin()[`edit${kind}`]({ id, paused }, options))}
        />
        <Confirm
          label={t('Replay')}
          act={async (fields) => change(admin()[`replay${kind}`]({ id, ...replayOf(fields) }))}
        >
          <ReplayFields />
        </Confirm>
        {kind === 'Webhook' && (
          <>
            <Confirm label={t('Edit')} act={(fields) => change(admin().editWebhook({ id, ...routeOf(fields) }))}>
              <Route webhook={destination} />
            </Confirm>
            <Confirm label={t('Rotate secret')} act={(_, key) => change(admin().rotateWebhookSecret({ id }, { key }))}>
              <p>{t('The old secret goes on signing, beside the new one, for a day.')}</p>
            </Confirm>
          </>
        )}
        <Confirm label={t('Delete')} act={() => change(admin()[`delete${kind}`]({ id }))}>
          <p>{t('Events that it has not been sent yet will not be sent.')}</p>
        </Confirm>
      </div>
    );
  }

  const columns = (kind: Kind): Column<Destination>[] => [
    [
      t('Destination'),
      ({ url, types, test }) => (
        <Pair under={[types ?? t('all events'), test ? t('also of test sales') : []].flat().join(', ')}>{url}</Pair>
      ),
      'wide',
    ],
    [t('Status'), ({ status }) => <Tag>{status}</Tag>],
    [t('Lag'), ({ lag }) => lag.toLocaleString(), 'number'],
    [
      t('Last error'),
      ({ lastError, retryAt }) =>
        lastError && (
          <Pair
            under={retryAt ? t('{0}, next try {1}', showTime(lastError.at), showTime(retryAt)) : showTime(lastError.at)}
          >
            {explain(lastError.message)}
          </Pair>
        ),
    ],
    [t('Actions'), (destination) => actions(kind, destination), 'wide'],
  ];

  return (
    <>
      <Title text={t('Webhooks')}>
        <Confirm
          label={t('Add webhook')}
          act={(fields, key) => change(admin().createWebhook(routeOf(fields), { key }))}
        >
          <Route />
        </Confirm>
      </Title>
      <Alert>{error}</Alert>
      <Table label={t('Webhooks')} items={webhooks?.items} columns={columns('Webhook')} />
      {brokers?.items.length ? (
        <>
          <h2>{t('Brokers')}</h2>
          <Table label={t('Brokers')} items={brokers.items} columns={columns('Broker')} />
        </>
      ) : null}
      {secret && <ShownOnce title={t('Signing secret')} secret={secret} onClose={() => setSecret(undefined)} />}
    </>
  );
}
