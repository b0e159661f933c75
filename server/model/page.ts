export interface Page<T> {
  items: T[];
  total: number;
  nextCursor: string | null;
}

/** A filter's value for what has no such thing, as in `?namespace=-`. */
export const NONE = "-";
