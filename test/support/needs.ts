import { describe, it } from 'vitest';

/** A server that only some suites use. */
export interface Need {
  name: string;
  /** The Debian packages that bring it. */
  apt: string;
  isInstalled(): boolean;
}

/** A suite that is skipped by name if its server is missing. With CI set, it fails instead. */
export function describeWith({ name, apt, isInstalled }: Need, title: string, suite: () => void): void {
  if (isInstalled()) {
    describe(title, suite);
    return;
  }
  const advice = `${name} is not installed. Install it with: sudo apt-get install ${apt}`;
  if (!process.env.CI) console.warn(`Skipping "${title}": ${advice}`);
  it.skipIf(!process.env.CI)(`${title}, which needs ${name}`, () => {
    throw new Error(`CI skips nothing, and ${advice}`);
  });
}
