/**
 * Where each operation is, by who may call it. This is apart from the schemas in `operations/`, so that the client can
 * have it without them.
 */
const BY_CALLER = {
  anyone: {
    getHealth: 'GET /healthz',
    getReadiness: 'GET /readyz',
    getTime: 'GET /v1/time',
    getConfig: 'GET /v1/config',
    listSales: 'GET /v1/sales',
    getSale: 'GET /v1/sales/{saleId}',
    listChoices: 'GET /v1/sales/{saleId}/choices',
    getDraw: 'GET /v1/sales/{saleId}/draw',
    notifyOfPayment: 'POST /v1/payments/{provider}/notify',
    redeemHandOff: 'POST /v1/hand-offs/redeem',
    signInToDemo: 'POST /v1/demo/sign-in',
  },
  buyer: {
    buy: 'POST /v1/sales/{saleId}/orders',
    getStanding: 'GET /v1/sales/{saleId}/standing',
    listOwnOrders: 'GET /v1/orders',
    listOwnOrdersInSale: 'GET /v1/sales/{saleId}/orders',
    getOwnOrder: 'GET /v1/sales/{saleId}/orders/{orderId}',
    setDetails: 'PUT /v1/sales/{saleId}/orders/{orderId}',
    setDetailsByPatch: 'PATCH /v1/sales/{saleId}/orders/{orderId}',
    cancelOwnOrder: 'POST /v1/sales/{saleId}/orders/{orderId}/cancel',
    pay: 'POST /v1/sales/{saleId}/orders/{orderId}/payment',
    createHandOff: 'POST /v1/hand-offs',
    joinLine: 'POST /v1/sales/{saleId}/line',
    getOwnPlace: 'GET /v1/sales/{saleId}/line',
    leaveLine: 'DELETE /v1/sales/{saleId}/line',
    listOwnPlaces: 'GET /v1/places',
  },
  admin: {
    createSale: 'POST /v1/admin/sales',
    listAdminSales: 'GET /v1/admin/sales',
    getAdminSale: 'GET /v1/admin/sales/{saleId}',
    editSale: 'PATCH /v1/admin/sales/{saleId}',
    changeStock: 'POST /v1/admin/sales/{saleId}/stock',
    listJournal: 'GET /v1/admin/sales/{saleId}/journal',
    getActivity: 'GET /v1/admin/sales/{saleId}/activity',
    auditSale: 'GET /v1/admin/sales/{saleId}/audit',
    listLine: 'GET /v1/admin/sales/{saleId}/line',
    importSales: 'POST /v1/admin/sales/import',
    createGroup: 'POST /v1/admin/groups',
    listGroups: 'GET /v1/admin/groups',
    getGroup: 'GET /v1/admin/groups/{groupId}',
    editGroup: 'PATCH /v1/admin/groups/{groupId}',
    listOrdersOfSale: 'GET /v1/admin/sales/{saleId}/orders',
    exportOrders: 'GET /v1/admin/sales/{saleId}/orders.csv',
    createExportLink: 'POST /v1/admin/sales/{saleId}/export-link',
    getOrder: 'GET /v1/admin/orders/{orderId}',
    editOrder: 'PATCH /v1/admin/orders/{orderId}',
    cancelOrder: 'POST /v1/admin/orders/{orderId}/cancel',
    confirmOrder: 'POST /v1/admin/orders/{orderId}/confirm',
    refundOrder: 'POST /v1/admin/orders/{orderId}/refund',
    markRefunded: 'POST /v1/admin/payments/{paymentId}/refunded',
    markRefundDone: 'POST /v1/admin/refunds/{refundId}/done',
    retryRefund: 'POST /v1/admin/refunds/{refundId}/retry',
    listOrders: 'GET /v1/admin/orders',
    listPayments: 'GET /v1/admin/payments',
    listRefunds: 'GET /v1/admin/refunds',
    getTotals: 'GET /v1/admin/totals',
    exportAllOrders: 'GET /v1/admin/orders.csv',
    exportPayments: 'GET /v1/admin/payments.csv',
    exportRefunds: 'GET /v1/admin/refunds.csv',
    createFinanceExportLink: 'POST /v1/admin/export-link',
    listEvents: 'GET /v1/admin/events',
    createWebhook: 'POST /v1/admin/webhooks',
    listWebhooks: 'GET /v1/admin/webhooks',
    getWebhook: 'GET /v1/admin/webhooks/{id}',
    editWebhook: 'PATCH /v1/admin/webhooks/{id}',
    deleteWebhook: 'DELETE /v1/admin/webhooks/{id}',
    replayWebhook: 'POST /v1/admin/webhooks/{id}/replay',
    rotateWebhookSecret: 'POST /v1/admin/webhooks/{id}/rotate-secret',
    listBrokers: 'GET /v1/admin/brokers',
    getBroker: 'GET /v1/admin/brokers/{id}',
    editBroker: 'PATCH /v1/admin/brokers/{id}',
    deleteBroker: 'DELETE /v1/admin/brokers/{id}',
    replayBroker: 'POST /v1/admin/brokers/{id}/replay',
    createBuyerToken: 'POST /v1/admin/buyer-tokens',
    getMetrics: 'GET /metrics',
  },
} as const;

type ByCaller = typeof BY_CALLER;
type Addresses = ByCaller['anyone'] & ByCaller['buyer'] & ByCaller['admin'];
type NamesIn<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | NamesIn<Rest> : never;

export type Caller = keyof ByCaller;
export type OperationId = keyof Addresses;
export type ParamName<Id extends OperationId = OperationId> = NamesIn<Addresses[Id]>;

export interface Route {
  caller: Caller;
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  params: ParamName[];
  /** How long the server may take before it answers 503. Null if the work grows with the size of a sale. */
  timeoutMs: number | null;
}

export const USUAL_TIMEOUT_MS = 15_000;
/** For those that honour `Prefer: wait`. */
const WAITING_TIMEOUT_MS = 45_000;
const TIMEOUTS_MS: Record<string, number | null> = {
  buy: WAITING_TIMEOUT_MS,
  getOwnOrder: WAITING_TIMEOUT_MS,
  auditSale: null,
  importSales: null,
  exportOrders: null,
  exportAllOrders: null,
  exportPayments: null,
  exportRefunds: null,
  getTotals: null,
} satisfies Partial<Record<OperationId, unknown>>;

function routesOf(caller: string, addresses: Record<string, string>) {
  return Object.entries(addresses).map(([id, address]) => {
    const [method, path = ''] = address.split(' ');
    const params = Array.from(path.matchAll(/{(\w+)}/g), ([, name]) => name);
    return [id, { caller, method, path, params, timeoutMs: id in TIMEOUTS_MS ? TIMEOUTS_MS[id] : USUAL_TIMEOUT_MS }];
  });
}

export const ROUTES: Record<OperationId, Route> = Object.fromEntries(
  Object.entries(BY_CALLER).flatMap(([caller, addresses]) => routesOf(caller, addresses)),
);

export const OPERATION_IDS = Object.keys(ROUTES) as OperationId[];
