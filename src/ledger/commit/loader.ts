import type { CompiledQuery, RawBuilder } from 'kysely';
import type { Db } from '../tables.js';

/** One way to look rows up. However many keys are wanted, they are read with one statement. */
export interface Source {
  /** Has the key's rows read in the next round trip. */
  want(key: string): void;
  /**
   * Whether the key's rows have been read. If not, they are read in the next round trip, and the command that asked is
   * decided again.
   */
  need(key: string): boolean;
}

export interface Read {
  query: CompiledQuery;
  take(rows: unknown[]): void;
}

/** Gathers what a batch has to read. */
export class Loader {
  /** How often a row was needed before it had been read. */
  misses = 0;
  /** One for each source that has keys waiting. */
  readonly #due: (() => Read)[] = [];

  constructor(private readonly db: Db) {}

  source<Row>(select: (keys: string[]) => RawBuilder<Row>, take: (rows: Row[], keys: string[]) => void): Source {
    const isRead = new Map<string, boolean>();
    let wanted: string[] = [];
    const read = (): Read => {
      const keys = wanted;
      wanted = [];
      return {
        query: select(keys).compile(this.db),
        take(rows) {
          for (const key of keys) isRead.set(key, true);
          take(rows as Row[], keys);
        },
      };
    };
    const want = (key: string) => {
      if (isRead.has(key)) return;
      isRead.set(key, false);
      if (wanted.push(key) === 1) this.#due.push(read);
    };
    const need = (key: string) => {
      if (isRead.get(key)) return true;
      want(key);
      this.misses++;
      return false;
    };
    return { want, need };
  }

  /** For all that is wanted by now. */
  takeReads(): Read[] {
    return this.#due.splice(0).map((read) => read());
  }
}
