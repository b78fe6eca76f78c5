import { useState } from 'preact/hooks';
import type { AdminSale, Group, Place, PlaceStatus } from '../../src/client/index.js';
import { LINE_STATUSES } from '../../src/domain/line.js';
import type { Fields } from '../common/forms.js';
import { admin } from './api.js';
import { type Column, Confirm, Field, PagedTable, Tag, Title } from './parts.js';
import { showTime } from './zone.js';

const PLACE_COLUMNS: Column<Place>[] = [
  ['Place', ({ place }) => place, 'number'],
  ['Ticket', ({ ticket }) => ticket, 'number'],
  ['Buyer', ({ buyerId }) => buyerId],
  ['Wants', ({ quantity }) => quantity, 'number'],
  ['Status', ({ status }) => <Tag>{status}</Tag>],
  ['Order', ({ orderId }) => orderId && <a href={`#/orders/${orderId}`}>{orderId}</a>, 'code'],
  ['Joined', ({ joinedAt }) => showTime(joinedAt), 'code'],
];

export function Line({ sale: { id, draw, inLine, startsAt } }: { sale: AdminSale }) {
  const [status, setStatus] = useState<PlaceStatus>();
  return (
    <>
      {draw && (
        <p class="card">
          {draw.drawnAt
            ? `Drawn at ${showTime(draw.drawnAt)}.`
            : `The draw is at ${showTime(startsAt)}. Publish its commitment before then.`}{' '}
          Commitment: <code>{draw.commitment}</code>
        </p>
      )}
      <div class="filters spread">
        <select
          aria-label="Status"
          onChange={(event) => setStatus((event.currentTarget.value as PlaceStatus) || undefined)}
        >
          <option value="">Any status</option>
          {LINE_STATUSES.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <strong>{inLine.toLocaleString()} in line</strong>
      </div>
      <PagedTable
        key={status}
        read={(client, page) => client.listLine({ saleId: id, status, ...page })}
        label="Line"
        columns={() => PLACE_COLUMNS}
      />
    </>
  );
}

function GroupFields({ group }: { group?: Group }) {
  const [first] = useState(group);
  return (
    <>
      <Field
        label="Title"
        name="title"
        required
        maxLength={200}
        defaultValue={first?.title}
        hint="Buyers see the group as one item with this name"
      />
      {!first && <Field label="Id" name="id" required maxLength={64} />}
      <Field
        label="Limit per buyer"
        name="limitPerBuyer"
        type="number"
        min={1}
        required
        defaultValue={String(first?.limitPerBuyer ?? 1)}
      />
    </>
  );
}

export function Groups() {
  const [made, setMade] = useState(0);
  const groupOf = ({ title = '', limitPerBuyer }: Fields) => ({ title, limitPerBuyer: Number(limitPerBuyer) });
  const create = (fields: Fields) => admin().createGroup({ id: fields.id, ...groupOf(fields) });
  const columns = (reload: () => void): Column<Group>[] => [
    [
      'Group',
      ({ id, title }) => (
        <>
          {title}
          <small class="muted">{id}</small>
        </>
      ),
    ],
    ['Limit per buyer', ({ limitPerBuyer }) => limitPerBuyer, 'number'],
    [
      'Actions',
      (group) => (
        <Confirm
          key={group.id}
          label="Edit"
          act={(fields) =>
            admin()
              .editGroup({ groupId: group.id, ...groupOf(fields) })
              .then(reload)
          }
        >
          <GroupFields group={group} />
        </Confirm>
      ),
    ],
  ];
  return (
    <>
      <Title text="Groups">
        <Confirm label="New group" act={(fields) => create(fields).then(() => setMade(made + 1))}>
          <GroupFields />
        </Confirm>
      </Title>
      <p class="muted">
        A group gives several sales, such as the sizes of a shoe, one limit. Put a sale in a group on its own form.
      </p>
      <PagedTable key={made} read={(client, page) => client.listGroups(page)} label="Groups" columns={columns} />
    </>
  );
}
