import { useState } from 'preact/hooks';
import { allOf, type KeyRole } from '../../src/client/index.js';
import type { Fields } from '../common/forms.js';
import { admin } from './api.js';
import { Confirm, ShownOnce } from './parts/buttons.js';
import { Alert } from './parts/callouts.js';
import { Choice, Field } from './parts/fields.js';
import { Table } from './parts/table.js';
import { Title } from './parts/text.js';
import { useRead } from './use-read.js';
import { t } from './words/index.js';
import { LABELS } from './words/labels.js';
import { showTime } from './zone.js';

const ROLES: Record<KeyRole, string> = {
  viewer: t('Viewer: reads'),
  operator: t('Operator: runs sales and orders'),
  storefront: t('Storefront: signs buyers in, reads and confirms orders'),
  owner: t('Owner: does everything'),
};

export function Keys() {
  const { data: keys, error, refresh } = useRead((client) => allOf(client.listKeys, {}), [], 10_000);
  const [token, setToken] = useState<string>();
  async function create({ name = '', role }: Fields, key: string) {
    const made = await admin().createKey({ name, role: role as KeyRole }, { key });
    await refresh();
    setToken(made.token);
  }
  return (
    <>
      <Title text={t('Keys')}>
        <Confirm label={t('New key')} act={create}>
          <Field
            label={LABELS.name}
            name="name"
            required
            maxLength={100}
            hint={t('Who or what uses it. The history shows this.')}
          />
          <Choice label={t('Role')} name="role" options={ROLES} />
        </Confirm>
      </Title>
      <Alert>{error}</Alert>
      {!error && (
        <Table
          label={t('Keys')}
          items={keys}
          columns={[
            [LABELS.name, ({ name }) => name],
            [t('Role'), ({ role }) => ROLES[role]],
            [t('Made'), ({ createdAt }) => showTime(createdAt), 'code'],
            [
              t('Actions'),
              ({ id, name }) => (
                <Confirm label={t('Revoke')} act={() => admin().deleteKey({ id }).then(refresh)}>
                  <p>{t('The key “{0}” stops working at once, for good.', name)}</p>
                </Confirm>
              ),
              'wide',
            ],
          ]}
        />
      )}
      {token && <ShownOnce title={t("The key's token")} secret={token} onClose={() => setToken(undefined)} />}
    </>
  );
}
