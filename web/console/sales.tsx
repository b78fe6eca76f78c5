import { type AdminSale, type Args, allOf, type Client, type SaleState } from '../../src/client/index.js';
import { groupBy } from '../../src/domain/page.js';
import { tidyReference } from '../../src/domain/payment.js';
import { filledIn } from '../common/forms.js';
import { useKept } from './address.js';
import { Bulk } from './bulk.js';
import { Alert } from './parts/callouts.js';
import { Choice, Field } from './parts/fields.js';
import { Title } from './parts/text.js';
import { SalesTable } from './sales-table.js';
import { SignInWarning } from './settings.js';
import { useGroups } from './use-groups.js';
import { useRead } from './use-read.js';
import { t } from './words/index.js';
import { LABELS } from './words/labels.js';

const MAX_SHOWN = 100;

const fold = (text: string) => text.normalize('NFKC').toLowerCase();
const tagsOf = ({ tags }: AdminSale) => tags.map(fold);

const CURRENT: SaleState[] = ['scheduled', 'open', 'sold_out', 'paused'];

/** The newest, with ended sales last. All of a tag or a group, since those are changed together. */
async function readSales(client: Client, filter: Args<'listAdminSales'>) {
  const query = { ...filter, newestFirst: true };
  if (filter.tag || filter.groupId) return { sales: await allOf(client.listAdminSales, query), hasMore: false };
  const pages = await Promise.all(
    [CURRENT, ['ended' as const]].map((state) => client.listAdminSales({ ...query, state, limit: MAX_SHOWN })),
  );
  return { sales: pages.flatMap(({ items }) => items), hasMore: pages.some(({ next }) => next !== null) };
}

/** With the sales of a group together, in the order in which they were made. */
function byGroup(newestFirst: AdminSale[]): AdminSale[] {
  const together = groupBy(newestFirst, ({ id, groupId }) => (groupId ? ` ${groupId}` : id));
  return [...together.values()].flatMap((sales) => sales.reverse());
}

function Filter({
  options,
  ...choice
}: {
  label: string;
  options: [string, string][];
  value: string;
  onChoose(value: string): void;
}) {
  const all = new Map([['', t('Any')], [choice.value, choice.value || t('Any')], ...options.sort()]);
  return all.size > 1 ? <Choice {...choice} options={[...all]} /> : null;
}

export function Sales() {
  const [search, setSearch] = useKept('search', '');
  const [tag, setTag] = useKept('tag', '');
  const [groupId, setGroupId] = useKept('group', '');
  const groups = useGroups();
  const sought = tidyReference(search);
  const filter = filledIn<Args<'listAdminSales'>>({ tag, groupId, search: sought });
  const { data, error, refresh } = useRead((client) => readSales(client, filter), [filter], 5000);
  const all = data?.sales ?? [];

  return (
    <>
      <Title text={t('Sales')}>
        <a class="button" href="#/import">
          {t('Import')}
        </a>
        <a class="button primary" href="#/new">
          {t('New sale')}
        </a>
      </Title>
      <SignInWarning />
      <div class="filters">
        <Field
          label={t('Search by title, id or SKU')}
          type="search"
          maxLength={200}
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <Filter label={t('Tag')} options={all.flatMap(tagsOf).map((one) => [one, one])} value={tag} onChoose={setTag} />
        <Filter label={LABELS.groupId} options={[...groups]} value={groupId} onChoose={setGroupId} />
      </div>
      {/* Not during a search, when it would change more sales than are shown. */}
      {(tag || groupId) && sought === '' && (
        <Bulk selection={{ tag: tag || undefined, groupId: groupId || undefined }} sales={all} refresh={refresh} />
      )}
      <Alert>{error}</Alert>
      <SalesTable groups={groups} sales={data && byGroup(all).slice(0, 2 * MAX_SHOWN)} />
      {(data?.hasMore || all.length > 2 * MAX_SHOWN) && (
        <p class="muted">{t('These are the newest. Search to find the others.')}</p>
      )}
    </>
  );
}
