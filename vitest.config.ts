import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/each-file.ts',
    // Limits on a hang. No test passes or fails by its speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Many suites mostly wait, for a hold or a server, so this is more than two cores.
    maxWorkers: 3,
    env: { TZ: 'Asia/Kathmandu' },
  },
});
