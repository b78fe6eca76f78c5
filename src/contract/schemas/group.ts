import Type, { type Static } from 'typebox';
import { MAX_STOCK } from '../../domain/sale.js';
import { named, PageOf, Strict, Text } from '../building.js';
import { Slug } from './common.js';

const title = Text(200);
const limitPerBuyer = Type.Integer({ minimum: 1, maximum: MAX_STOCK, description: '1 in a new group' });

export const Group = named('Group', Type.Object({ id: Slug, title, limitPerBuyer }));
export type Group = Static<typeof Group>;
export const GroupPage = PageOf('GroupPage', Group);

export const GroupDraft = named(
  'GroupDraft',
  Strict({ id: Type.Optional(Slug), title, limitPerBuyer: Type.Optional(limitPerBuyer) }),
);

export const GroupEdit = named(
  'GroupEdit',
  Strict({ title: Type.Optional(title), limitPerBuyer: Type.Optional(limitPerBuyer) }),
);
