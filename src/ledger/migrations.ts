import { newId } from '../domain/ids.js';
import type { Schema } from './dialects/dialect.js';

/** In the order in which they run. Each must be safe to run again from its start. */
export const MIGRATIONS: Record<string, (schema: Schema) => Promise<void>> = {
  async '001-sales-and-orders'({ db, createTable, createIndex, text, longText }) {
    await createTable('doorbuster_identity', `id ${text(26)} not null primary key, events bigint not null`);
    if (!(await db.selectFrom('doorbuster_identity').select('id').executeTakeFirst())) {
      await db
        .insertInto('doorbuster_identity')
        .values({ id: newId(Date.now()), events: 0 })
        .execute();
    }

    await createTable(
      'doorbuster_sales',
      `id ${text(64)} not null primary key,
       uid ${text(26)} not null,
       shards integer not null,
       stock integer not null,
       held integer not null,
       sold integer not null,
       seq bigint not null,
       tag ${text(16)} not null,
       order_count bigint not null,
       created_at bigint not null,
       changed_at bigint not null,
       terms ${longText} not null,
       line ${longText} not null,
       group_id ${text(64)},
       grouped_at bigint not null,
       constraint doorbuster_never_oversold check (held >= 0 and sold >= 0 and held + sold <= stock)`,
    );
    await createTable(
      'doorbuster_orders',
      `sale_id ${text(64)} not null,
       number bigint not null,
       id ${text(26)} not null,
       buyer_id ${text(255)} not null,
       request_key ${text(12)},
       quantity integer not null,
       unit_amount bigint not null,
       currency ${text(3)} not null,
       sku ${text(100)},
       title ${text(200)} not null,
       status ${text(16)} not null,
       reason ${text(32)},
       created_at bigint not null,
       expires_at bigint,
       confirmed_at bigint,
       details ${longText},
       primary key (sale_id, number),
       constraint doorbuster_orders_id unique (id),
       constraint doorbuster_orders_buyer unique (buyer_id, sale_id, request_key)`,
    );
    await createTable(
      'doorbuster_groups',
      `id ${text(64)} not null primary key, title ${text(200)} not null, limit_per_buyer integer not null, limited_at bigint not null`,
    );
    await createTable(
      'doorbuster_line',
      `sale_id ${text(64)} not null,
       first_place bigint not null,
       place bigint not null,
       ticket bigint,
       buyer_id ${text(255)} not null,
       quantity integer not null,
       status ${text(16)} not null,
       order_id ${text(26)},
       joined_at bigint not null,
       primary key (sale_id, first_place),
       constraint doorbuster_line_place unique (sale_id, place)`,
    );
    await createIndex('doorbuster_line_buyer', 'on doorbuster_line (buyer_id, sale_id)');
    await createIndex('doorbuster_line_status', 'on doorbuster_line (sale_id, status, place)');
    await createIndex('doorbuster_orders_due', 'on doorbuster_orders (status, expires_at)');
    await createTable('doorbuster_order_aliases', `id ${text(26)} not null primary key, order_id ${text(26)} not null`);
    await createTable(
      'doorbuster_journal',
      `sale_id ${text(64)} not null,
       seq bigint not null,
       tag ${text(16)} not null,
       after_seq bigint not null,
       after_tag ${text(16)} not null,
       at bigint not null,
       actor ${text(16)} not null,
       stock integer not null,
       held integer not null,
       sold integer not null,
       placed integer not null,
       place bigint not null,
       entries ${longText} not null,
       primary key (sale_id, seq)`,
    );
    await createIndex('doorbuster_journal_place', 'on doorbuster_journal (place, sale_id, seq)');
    await createIndex('doorbuster_journal_tag', 'on doorbuster_journal (tag)');
    await createTable(
      'doorbuster_destinations',
      `id ${text(64)} not null primary key, version bigint not null, state ${longText} not null`,
    );
    await createIndex('doorbuster_journal_time', 'on doorbuster_journal (sale_id, at)');
    await createTable(
      'doorbuster_refusals',
      `sale_id ${text(64)} not null, code ${text(32)} not null, total bigint not null, primary key (sale_id, code)`,
    );
    await createTable(
      'doorbuster_payments',
      `id ${text(26)} not null primary key,
       order_id ${text(26)} not null,
       sale_id ${text(64)} not null,
       provider ${text(32)} not null,
       reference ${text(255)} not null,
       amount bigint not null,
       currency ${text(3)} not null,
       status ${text(16)} not null,
       reason ${text(32)},
       created_at bigint not null,
       managed integer not null,
       checkout ${longText},
       refund_due_at bigint,
       check_at bigint,
       error ${text(500)},
       constraint doorbuster_payments_reference unique (provider, reference)`,
    );
    await createIndex('doorbuster_payments_check', 'on doorbuster_payments (provider, check_at)');
    await createIndex('doorbuster_payments_order', 'on doorbuster_payments (order_id)');
    await createIndex('doorbuster_payments_status', 'on doorbuster_payments (status, id)');
    await createTable(
      'doorbuster_stock_changes',
      `sale_id ${text(64)} not null,
       request_key ${text(12)} not null,
       delta integer not null,
       primary key (sale_id, request_key)`,
    );
  },

  async '002-bounds-and-grace'({ addColumn }) {
    await addColumn('doorbuster_orders', 'detail_changes integer');
    await addColumn('doorbuster_payments', 'silent_ms bigint');
  },

  async '003-request-keys'({ addColumn, createTable, text, longText }) {
    await addColumn('doorbuster_line', `request_key ${text(12)}`);
    await createTable('doorbuster_requests', `request_key ${text(43)} not null primary key, made ${longText} not null`);
  },

  async '004-refunds-and-turns'({ addColumn, createTable, createIndex, text, longText }) {
    for (const column of [
      'refunded_quantity integer',
      'has_refunds integer',
      `turn ${longText}`,
      'waiting_since bigint',
    ])
      await addColumn('doorbuster_orders', column);
    await createIndex('doorbuster_orders_time', 'on doorbuster_orders (created_at, id)');
    for (const column of ['dated_at bigint', `dispute_id ${text(255)}`, `dispute_status ${text(16)}`])
      await addColumn('doorbuster_payments', column);
    await createIndex('doorbuster_payments_time', 'on doorbuster_payments (dated_at, id)');
    await createTable(
      'doorbuster_refunds',
      `id ${text(26)} not null primary key,
       order_id ${text(26)} not null,
       sale_id ${text(64)} not null,
       payment_id ${text(26)},
       provider ${text(32)},
       amount bigint not null,
       currency ${text(3)} not null,
       quantity integer not null,
       status ${text(16)} not null,
       reason ${text(32)} not null,
       source ${text(16)} not null,
       managed integer not null,
       reference ${text(255)},
       attempt integer not null,
       request_key ${text(12)},
       seq bigint,
       created_at bigint not null,
       done_at bigint,
       check_at bigint,
       failing_since bigint,
       stuck_at bigint,
       error ${text(500)}`,
    );
    await createIndex('doorbuster_refunds_order', 'on doorbuster_refunds (order_id)');
    await createIndex('doorbuster_refunds_check', 'on doorbuster_refunds (provider, check_at)');
    await createIndex('doorbuster_refunds_status', 'on doorbuster_refunds (status, created_at, id)');
    await createIndex('doorbuster_refunds_time', 'on doorbuster_refunds (created_at, id)');
    await createTable(
      'doorbuster_turns',
      `id ${text(26)} not null primary key, order_id ${text(26)} not null, provider ${text(32)} not null, check_at bigint not null`,
    );
    await createIndex('doorbuster_turns_queue', 'on doorbuster_turns (provider, id)');
  },

  async '005-details-apart'({ moveDetailsApart }) {
    moveDetailsApart?.();
  },

  async '006-shops-and-keys'({ db, addColumn, createTable, createIndex, text, longText }) {
    for (const column of ['is_test integer', 'deleted_at bigint', `former_id ${text(64)}`, 'former_seq bigint'])
      await addColumn('doorbuster_sales', column);
    await createIndex('doorbuster_sales_test', 'on doorbuster_sales (is_test)');
    await addColumn('doorbuster_journal', `key_name ${text(100)}`);
    await addColumn('doorbuster_orders', `extras ${longText}`);
    await addColumn('doorbuster_payments', `shared_by ${text(12)}`);
    await createTable(
      'doorbuster_references',
      `id ${text(26)} not null primary key, reference ${text(255)} not null, order_id ${text(26)} not null`,
    );
    await createIndex('doorbuster_references_text', 'on doorbuster_references (reference)');
    await createIndex('doorbuster_references_order', 'on doorbuster_references (order_id)');
    await createTable(
      'doorbuster_keys',
      `id ${text(26)} not null primary key,
       name ${text(100)} not null,
       role ${text(16)} not null,
       digest ${text(43)} not null,
       created_at bigint not null,
       constraint doorbuster_keys_digest unique (digest)`,
    );
    await createTable(
      'doorbuster_blocklist',
      `id integer not null primary key, seq bigint not null, tag ${text(26)} not null, size integer not null`,
    );
    if (!(await db.selectFrom('doorbuster_blocklist').select('id').executeTakeFirst()))
      await db.insertInto('doorbuster_blocklist').values({ id: 1, seq: 0, tag: '-', size: 0 }).execute();
    await createTable(
      'doorbuster_blocked',
      `buyer_id ${text(255)} not null primary key,
       seq bigint not null,
       blocked_at bigint,
       note ${text(200)},
       key_name ${text(100)}`,
    );
    await createIndex('doorbuster_blocked_seq', 'on doorbuster_blocked (seq)');
    await createTable(
      'doorbuster_codes',
      `sale_id ${text(64)} not null,
       code ${text(64)} not null,
       typed ${text(64)} not null,
       uses integer not null,
       used integer not null,
       primary key (sale_id, code)`,
    );
    await createTable(
      'doorbuster_code_uses',
      `sale_id ${text(64)} not null,
       buyer_id ${text(255)} not null,
       code ${text(64)},
       forgiven_at bigint not null,
       primary key (sale_id, buyer_id)`,
    );
  },

  async '007-sellers'({ createTable, createIndex, text, longText, keepDetailsApart, hasPartialIndexes }) {
    await createTable('doorbuster_settings', `name ${text(64)} not null primary key, value ${longText} not null`);
    await createTable(
      'doorbuster_pictures',
      `id ${text(64)} not null primary key, size integer not null, stored_at bigint not null, bytes ${longText} not null`,
    );
    await createTable(
      'doorbuster_sign_ins',
      `id ${text(64)} not null primary key, state ${text(255)} not null, kept_until bigint not null`,
    );
    await createIndex('doorbuster_sign_ins_kept', 'on doorbuster_sign_ins (kept_until)');
    await createTable(
      'doorbuster_contacts',
      `sale_id ${text(64)} not null,
       id ${text(43)} not null,
       buyer_id ${text(255)},
       details ${text(400)} not null,
       primary key (sale_id, id)`,
    );
    const few = hasPartialIndexes ? 'where buyer_id is not null' : '';
    await createIndex('doorbuster_contacts_buyer', `on doorbuster_contacts (buyer_id) ${few}`);
    keepDetailsApart?.('doorbuster_contacts');
    await createTable(
      'doorbuster_mails',
      `id ${text(64)} not null primary key,
       kind ${text(16)} not null,
       order_id ${text(26)} not null,
       refund_id ${text(26)},
       created_at bigint not null,
       check_at bigint not null`,
    );
    await createIndex('doorbuster_mails_due', 'on doorbuster_mails (kind, check_at)');
  },

  async '008-finance-indexes'({ createIndex, hasPartialIndexes }) {
    const few = hasPartialIndexes ? 'where dispute_status is not null' : '';
    await createIndex('doorbuster_payments_dispute', `on doorbuster_payments (dispute_status) ${few}`);
    await createIndex('doorbuster_payments_sale', 'on doorbuster_payments (sale_id, id)');
    await createIndex('doorbuster_refunds_sale', 'on doorbuster_refunds (sale_id, id)');
    const madeThere = hasPartialIndexes ? `where source = 'provider'` : '';
    await createIndex('doorbuster_refunds_source', `on doorbuster_refunds (source) ${madeThere}`);
  },
};
