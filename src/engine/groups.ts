import type { Group } from '../domain/group.js';
import { newId } from '../domain/ids.js';
import { Refusal } from '../domain/refusal.js';
import type { Parts } from './parts.js';

const NO_SUCH_GROUP = new Refusal('not_found', 'There is no such group.');

/** What an operator does with groups. */
export class Groups {
  constructor(private readonly parts: Pick<Parts, 'catalog' | 'clock' | 'ledger'>) {}

  list(): Promise<Group[]> {
    return this.parts.ledger.groups.all();
  }

  async get(id: string): Promise<Group | Refusal> {
    return (await this.parts.ledger.groups.get(id)) ?? NO_SUCH_GROUP;
  }

  async create(
    { id, title, limitPerBuyer = 1 }: Pick<Group, 'title'> & Partial<Group>,
    key?: string,
  ): Promise<Group | Refusal> {
    const { ledger, clock } = this.parts;
    return this.#show(
      await ledger.groups.create({ id: id ?? newId(clock.now()).toLowerCase(), title, limitPerBuyer }, key),
    );
  }

  async edit(id: string, edit: Partial<Omit<Group, 'id'>>): Promise<Group | Refusal> {
    return this.#show((await this.parts.ledger.groups.edit(id, edit)) ?? NO_SUCH_GROUP);
  }

  #show(group: Group | Refusal): Group | Refusal {
    if (!(group instanceof Refusal)) this.parts.catalog.putGroup(group);
    return group;
  }
}
