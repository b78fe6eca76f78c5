import { type Dialect, isWorthRepeating } from './dialects/dialect.js';

export const MAX_TRIES = 4;

/** Runs a transaction again if it loses a race, or meets a server that has been demoted. */
export async function retrying<Result>(dialect: Dialect, transact: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await transact();
    } catch (error) {
      if (tries === MAX_TRIES || !isWorthRepeating(dialect.faultOf(error))) throw error;
    }
  }
}
