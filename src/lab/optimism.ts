/**
 * Repeats an optimistic attempt until it gives a result. There is no limit, which would refuse buyers while units are
 * left. Nor is there a pause: an UPDATE that waited for a row keeps its lock even if the row no longer matches.
 */
export async function untilDecided<Result>(attempt: () => Promise<Result | undefined>): Promise<Result> {
  for (;;) {
    const result = await attempt();
    if (result !== undefined) return result;
  }
}
