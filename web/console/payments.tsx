import type { Payment } from '../../src/client/index.js';
import { admin } from './api.js';
import { type Column, Confirm, money, PagedTable, Tag, Title, words } from './parts.js';
import { showTime } from './zone.js';

function Refund({ payment: { id, status, managed, error, amount }, reload }: { payment: Payment; reload(): void }) {
  if (status !== 'refund_due') return <>{error}</>;
  return (
    <div class="row spread">
      <span>{error ?? (managed ? 'The provider is paying it back.' : 'The shop has to pay it back.')}</span>
      <Confirm label="Mark refunded" act={() => admin().markRefunded({ paymentId: id }).then(reload)}>
        <p>Do this only once {money(amount)} has been paid back by hand. Doorbuster then stops trying.</p>
      </Confirm>
    </div>
  );
}

export function paymentColumns(reload: () => void): Column<Payment>[] {
  return [
    [
      'Payment',
      ({ provider, reference }) => (
        <>
          {provider}
          <small class="muted">{reference}</small>
        </>
      ),
    ],
    ['Amount', ({ amount }) => money(amount), 'number'],
    [
      'Status',
      ({ status, reason }) => (
        <>
          <Tag>{status}</Tag>
          <small class="muted">{reason && words(reason)}</small>
        </>
      ),
    ],
    ['Since', ({ refundDueAt, createdAt }) => showTime(refundDueAt ?? createdAt), 'code'],
    ['Next step', (payment) => <Refund key={payment.id} payment={payment} reload={reload} />],
  ];
}

export function Refunds() {
  const order: Column<Payment> = ['Order', ({ orderId }) => <a href={`#/orders/${orderId}`}>{orderId}</a>, 'code'];
  return (
    <>
      <Title text="Refunds due" />
      <PagedTable
        read={(client, page) => client.listPayments({ status: 'refund_due', ...page })}
        label="Refunds due"
        columns={(reload) => [order, ...paymentColumns(reload)]}
      />
    </>
  );
}
