import { useState } from 'preact/hooks';
import { allOf, type Group } from '../../src/client/index.js';
import type { Fields } from '../common/forms.js';
import { admin } from './api.js';
import { Bulk } from './bulk.js';
import { Confirm } from './parts/buttons.js';
import { Alert } from './parts/callouts.js';
import { Field } from './parts/fields.js';
import { type Column, PagedTable } from './parts/table.js';
import { Pair, Title } from './parts/text.js';
import { SalesTable } from './sales-table.js';
import { useRead } from './use-read.js';
import { t } from './words/index.js';
import { LABELS } from './words/labels.js';

function GroupFields({ group }: { group?: Group }) {
  const [first] = useState(group);
  return (
    <>
      <Field
        label={LABELS.title}
        name="title"
        required
        maxLength={200}
        defaultValue={first?.title}
        hint={t('Buyers see the group as one item with this name')}
      />
      {!first && <Field label={LABELS.id} name="id" required maxLength={64} />}
      <Field
        label={LABELS.limitPerBuyer}
        name="limitPerBuyer"
        type="number"
        min={1}
        required
        defaultValue={String(first?.limitPerBuyer ?? 1)}
      />
    </>
  );
}

const groupOf = ({ title = '', limitPerBuyer }: Fields) => ({ title, limitPerBuyer: Number(limitPerBuyer) });

const COLUMNS: Column<Group>[] = [
  [
    LABELS.groupId,
    ({ id, title }) => (
      <Pair under={id}>
        <a href={`#/groups/${id}`}>{title}</a>
      </Pair>
    ),
    'wide',
  ],
  [LABELS.limitPerBuyer, ({ limitPerBuyer }) => limitPerBuyer, 'number'],
];

export function Groups() {
  async function create(fields: Fields, key: string) {
    const { id } = await admin().createGroup({ id: fields.id?.trim(), ...groupOf(fields) }, { key });
    location.assign(`#/groups/${id}`);
  }
  return (
    <>
      <Title text={t('Groups')}>
        <Confirm label={t('New group')} act={create}>
          <GroupFields />
        </Confirm>
      </Title>
      <p class="muted">
        {t(
          'A group gives several sales, such as the sizes of a shoe, one limit. Put a sale in a group on its own form.',
        )}
      </p>
      <PagedTable read={(client, page) => client.listGroups(page)} label={t('Groups')} columns={() => COLUMNS} />
    </>
  );
}

export function GroupPage({ groupId }: { groupId: string }) {
  const { data, error, refresh } = useRead(
    (client) => Promise.all([client.getGroup({ groupId }), allOf(client.listAdminSales, { groupId })]),
    [groupId],
    3000,
  );
  if (!data) return <Alert>{error}</Alert>;
  const [group, sales] = data;
  return (
    <>
      <Title text={group.title}>
        <Confirm
          label={t('Edit')}
          act={(fields) =>
            admin()
              .editGroup({ groupId, ...groupOf(fields) })
              .then(refresh)
          }
        >
          <GroupFields group={group} />
        </Confirm>
      </Title>
      <Alert>{error}</Alert>
      <p class="muted">
        {groupId} · {t('limit {0}', group.limitPerBuyer)}
      </p>
      <Bulk selection={{ groupId }} sales={sales} refresh={refresh} />
      <SalesTable sales={sales} />
    </>
  );
}
