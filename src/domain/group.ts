/** Sales that share one limit, on top of each one's own. */
export interface Group {
  id: string;
  title: string;
  limitPerBuyer: number;
}
