/** Why a purchase took nothing. Spelled the same in Lua, HTTP and the docs. */
export type PurchaseRefusalCode =
  | 'not_started'
  | 'ended'
  | 'paused'
  | 'limit_reached'
  | 'sold_out'
  | 'not_enough_stock'
  | 'price_changed'
  | 'idempotency_key_reused'
  | 'rate_limited';

export type RefusalCode =
  | PurchaseRefusalCode
  | 'invalid_request'
  | 'unauthorized'
  | 'not_found'
  | 'too_large'
  | 'already_exists'
  | 'no_line'
  | 'in_stock'
  | 'draw_closed'
  | 'line_full'
  | 'invalid_status'
  | 'event_lost'
  | 'unavailable'
  | 'internal_error';

/** An expected "no". Refusals are returned; only faults are thrown. */
export class Refusal {
  constructor(
    readonly code: RefusalCode,
    /** Replaces the code's standard explanation. */
    readonly detail?: string,
  ) {}
}
