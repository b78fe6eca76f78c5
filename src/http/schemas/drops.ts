import Type, { type Static } from 'typebox';
import { commitmentTo } from '../../domain/draw.js';
import { isInLine, LINE_STATUSES, type Place, UNDRAWN } from '../../domain/line.js';
import { MAX_STOCK, type Sale } from '../../domain/sale.js';
import { BuyerId, Nullable, Slug, Text, Time, Ulid, viewTime } from './common.js';

export const GroupView = Type.Object({
  id: Slug,
  title: Text(200),
  limitPerBuyer: Type.Integer({ minimum: 1, maximum: MAX_STOCK, default: 1 }),
});

export const DrawSummary = Type.Object({
  commitment: Type.String({ description: 'The SHA-256 of the seed, in hex' }),
  drawnAt: Nullable(Time),
});

export const DrawView = Type.Object({
  ...DrawSummary.properties,
  saleId: Slug,
  drawsAt: Time,
  seed: Nullable(Type.String({ description: 'Null until the draw' })),
  entrants: Nullable(Type.Integer()),
  items: Type.Array(Type.Object({ position: Type.Integer(), ticket: Type.Integer(), quantity: Type.Integer() })),
  next: Nullable(Type.String()),
});

const shared = {
  ticket: Nullable(Type.Integer({ description: "The entry's number in the published draw" })),
  quantity: Type.Integer(),
  orderId: Nullable(Ulid),
  joinedAt: Time,
};

export const StandingView = Type.Object({
  status: Type.Enum([...LINE_STATUSES, 'closed'], { type: 'string' }),
  position: Nullable(Type.Integer({ description: '1 for the next to be served. Null unless waiting.' })),
  ...shared,
});

export const LineStatus = Type.Enum(LINE_STATUSES, { type: 'string' });
export const PlaceView = Type.Object({
  place: Nullable(Type.Integer({ description: 'In order of serving. Null for an entry until its draw.' })),
  buyerId: BuyerId,
  status: LineStatus,
  ...shared,
});

export function viewDraw({ line: { draw } }: Sale): Static<typeof DrawSummary> | null {
  return draw && { commitment: commitmentTo(draw.seed), drawnAt: viewTime(draw.drawnAt) };
}

export function viewPlace({
  place,
  buyerId,
  status,
  ticket,
  quantity,
  orderId,
  joinedAt,
}: Place): Static<typeof PlaceView> {
  return {
    place: place > UNDRAWN ? null : place,
    buyerId,
    status,
    ticket,
    quantity,
    orderId,
    joinedAt: viewTime(joinedAt),
  };
}

/** The line of an ended sale is kept as it was, and goes on if the end is put off. */
export function viewStanding(
  standing: Place & { position: number | null },
  hasEnded: boolean,
): Static<typeof StandingView> {
  const { place: _place, buyerId: _buyerId, ...view } = viewPlace(standing);
  return hasEnded && isInLine(standing)
    ? { ...view, status: 'closed', position: null }
    : { ...view, position: standing.position };
}
