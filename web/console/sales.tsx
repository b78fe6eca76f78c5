import { useState } from 'preact/hooks';
import { allOf } from '../../src/client/index.js';
import { useRead } from './api.js';
import { Alert, Field, money, Table, Tag, Title } from './parts.js';
import { showTime } from './zone.js';

const MAX_SHOWN = 200;

export function Sales() {
  const { data: sales, error } = useRead(
    async (client) => (await allOf(client.listAdminSales, {})).reverse(),
    [],
    5000,
  );
  const [search, setSearch] = useState('');
  const found = sales
    ?.filter(({ id, title, sku }) => `${id} ${title} ${sku ?? ''}`.toLowerCase().includes(search.trim().toLowerCase()))
    .sort((a, b) => Number(a.state === 'ended') - Number(b.state === 'ended'));

  return (
    <>
      <Title text="Sales">
        <a class="button" href="#/import">
          Import CSV
        </a>
        <a class="button primary" href="#/new">
          New sale
        </a>
      </Title>
      <div class="filters">
        <Field
          label="Search by title, id or SKU"
          type="search"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      </div>
      <Alert>{error}</Alert>
      <Table
        label="Sales"
        items={found?.slice(0, MAX_SHOWN)}
        columns={[
          [
            'Sale',
            ({ id, title }) => (
              <>
                <a href={`#/sales/${id}`}>{title}</a>
                <small class="muted">{id}</small>
              </>
            ),
          ],
          [
            'State',
            ({ state, visibility }) => (
              <>
                <Tag>{state}</Tag> {visibility !== 'public' && <Tag>{visibility}</Tag>}
              </>
            ),
          ],
          ['Starts', ({ startsAt }) => showTime(startsAt), 'code'],
          ['Price', ({ price }) => money(price), 'number'],
          ['Available', ({ available }) => available.toLocaleString(), 'number'],
          ['Held', ({ held }) => held.toLocaleString(), 'number'],
          ['Sold', ({ sold }) => sold.toLocaleString(), 'number'],
        ]}
      />
      {found && found.length > MAX_SHOWN && (
        <p class="muted">
          These are {MAX_SHOWN} of {found.length}. Search to find the others.
        </p>
      )}
    </>
  );
}
