/** `api` answers requests. `worker` records claims, expires holds and tends the gate. */
export const ROLES = ['all', 'api', 'worker'] as const;

export type Role = (typeof ROLES)[number];
