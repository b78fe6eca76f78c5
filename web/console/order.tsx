import { admin, useRead } from './api.js';
import { Alert, Confirm, Field, money, Table, Tag, Title, words } from './parts.js';
import { paymentColumns } from './payments.js';
import { showTime } from './zone.js';

function Facts({ facts }: { facts: [string, unknown][] }) {
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{typeof value === 'string' ? value : JSON.stringify(value)}</dd>
        </div>
      ))}
    </dl>
  );
}

export function OrderPage({ orderId }: { orderId: string }) {
  const { data: order, error, reload } = useRead((client) => client.getOrder({ orderId }), [orderId], 3000);
  if (!order) return <Alert>{error}</Alert>;
  const { status, details, reason } = order;

  return (
    <>
      <Title text={`Order ${order.id}`}>
        {(status === 'held' || status === 'expired') && (
          <Confirm
            label="Confirm payment"
            act={({ reference = '' }) => admin().confirmOrder({ orderId, reference }).then(reload)}
          >
            <p>
              Record that the shop has taken {money(order.total)} itself. If the units are gone, the money becomes a
              refund due.
            </p>
            <Field label="Payment reference" name="reference" required maxLength={255} />
          </Confirm>
        )}
        {status === 'held' && (
          <Confirm label="Cancel order" act={() => admin().cancelOrder({ orderId }).then(reload)}>
            <p>Its units go back on sale. This cannot be undone.</p>
          </Confirm>
        )}
        {status === 'confirmed' && (
          <Confirm
            label="Refund"
            act={(fields) =>
              admin()
                .refundOrder({ orderId, restock: 'restock' in fields })
                .then(reload)
            }
          >
            <p>{money(order.total)} goes back to the buyer. This cannot be undone.</p>
            <label class="check">
              <input type="checkbox" name="restock" defaultChecked />
              Put the units back on sale
            </label>
          </Confirm>
        )}
        {details && (
          <Confirm label="Erase details" act={() => admin().editOrder({ orderId, details: null }).then(reload)}>
            <p>The buyer's details are deleted for good.</p>
          </Confirm>
        )}
      </Title>
      <p class="row" role="status">
        <Tag>{status}</Tag>
        {reason && words(reason)}
        <a href={`#/sales/${order.saleId}`}>{order.title}</a>
      </p>
      <div class="halves">
        <section class="card stack">
          <h2>Order</h2>
          <Facts
            facts={[
              ['Buyer', order.buyerId],
              ['SKU', order.sku ?? '–'],
              ['Total', `${money(order.total)} (${order.quantity} × ${money(order.unitPrice)})`],
              ['Placed', showTime(order.createdAt)],
              ['Hold ends', showTime(order.expiresAt)],
              ['Confirmed', showTime(order.confirmedAt)],
            ]}
          />
        </section>
        <section class="card stack">
          <h2>Details</h2>
          {details ? <Facts facts={Object.entries(details)} /> : <p class="muted">None.</p>}
        </section>
      </div>
      <Table label="Payments" items={order.payments} columns={paymentColumns(reload)} />
    </>
  );
}
