/** Notes one thing that the audit has found wrong. */
export type Report = (problem: string) => void;
