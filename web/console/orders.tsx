import { useEffect, useState } from 'preact/hooks';
import { type Client, type Order, type SearchProgress, searchAllOrders } from '../../src/client/index.js';
import { ORDER_STATUSES } from '../../src/domain/order.js';
import type { Fields } from '../common/forms.js';
import { useKept } from './address.js';
import { admin } from './api.js';
import { Export } from './export.js';
import { Alert } from './parts/callouts.js';
import { anyOf, Choice, Field, Filters } from './parts/fields.js';
import { type Column, PagedTable, Table } from './parts/table.js';
import { money, Pair, Tag, Title } from './parts/text.js';
import { useRead } from './use-read.js';
import { t } from './words/index.js';
import { showTime } from './zone.js';

const STATUSES = anyOf(ORDER_STATUSES.filter((status) => status !== 'queued'));

export const ORDER_COLUMNS: Column<Order>[] = [
  [
    t('Order'),
    ({ id, title }) => (
      <Pair under={title}>
        <a href={`#/orders/${id}`}>{id}</a>
      </Pair>
    ),
    'wide',
  ],
  [
    t('Buyer'),
    ({ buyerId, details }) => (
      <Pair under={[details?.name, details?.phone].filter((one) => typeof one === 'string').join(' · ')}>
        {buyerId}
      </Pair>
    ),
  ],
  [t('Units'), ({ quantity }) => quantity, 'number'],
  [t('Total'), ({ total }) => money(total), 'number'],
  [t('Status'), ({ status }) => <Tag>{status}</Tag>],
  [t('Placed'), ({ createdAt }) => showTime(createdAt), 'code'],
];

const SearchField = ({ text }: { text: string | undefined }) => (
  <Field
    label={t('Search by order, buyer, name, phone, email or reference')}
    name="text"
    type="search"
    size={40}
    maxLength={300}
    defaultValue={text}
  />
);

/** Shows the newest finds at once, and goes on through older orders for as long as it is shown. */
function Found({ text, saleId, status }: { text: string; saleId?: string; status?: Order['status'] | undefined }) {
  const [found, setFound] = useState<SearchProgress>();
  const [leaving] = useState(() => new AbortController());
  useEffect(() => () => leaving.abort(), []);
  async function search(client: Client) {
    for await (const soFar of searchAllOrders(client, { text, saleId, status }, { signal: leaving.signal }))
      setFound(soFar);
    return true;
  }
  const { error } = useRead(search, [], null);
  if (error) return <Alert>{error}</Alert>;
  const items = found?.items;
  return (
    <>
      <Table label={t('Orders')} items={found?.isDone || items?.length ? items : undefined} columns={ORDER_COLUMNS} />
      {found && !found.isDone && (
        <p class="muted" role="status">
          {t('Searching older orders…')}
        </p>
      )}
      {found?.hasMore && <p class="callout">{t('There are more. Search for more of the name or number.')}</p>}
    </>
  );
}

/** `round` changes when Find is pressed for the same thing again. */
function useSearch() {
  const [filters, setFilters] = useKept<Fields>('filters', {});
  const [round, setRound] = useState(0);
  function apply(fields: Fields) {
    if (fields.text === filters.text) setRound(round + 1);
    setFilters(fields);
  }
  return {
    text: filters.text?.trim(),
    status: (filters.status || undefined) as Order['status'] | undefined,
    round,
    apply,
  };
}

export function SaleOrders({ saleId }: { saleId: string }) {
  const { text, status, round, apply } = useSearch();
  return (
    <>
      <div class="filters spread">
        <Filters apply={apply}>
          <Choice label={t('Status')} name="status" options={STATUSES} value={status} />
          <SearchField text={text} />
        </Filters>
        <Export link={(style) => admin().createExportLink({ ...style, saleId })}>
          <Choice label={t('Orders to export')} name="status" options={STATUSES} value={status} />
          {text && <p class="callout">{t('The search does not narrow an export.')}</p>}
        </Export>
      </div>
      {text ? (
        <Found key={`${round} ${saleId} ${status} ${text}`} text={text} saleId={saleId} status={status} />
      ) : (
        <PagedTable
          inputs={[status]}
          read={(client, page) => client.listOrdersOfSale({ status, ...page, saleId })}
          label={t('Orders')}
          columns={() => ORDER_COLUMNS}
        />
      )}
    </>
  );
}

export function FindOrders() {
  const { text, round, apply } = useSearch();
  return (
    <>
      <Title text={t('Orders')} />
      <Filters apply={apply}>
        <SearchField text={text} />
      </Filters>
      {text ? (
        <Found key={`${round} ${text}`} text={text} />
      ) : (
        <p class="muted">{t('To list or export orders, open their sale, or Finance.')}</p>
      )}
    </>
  );
}
