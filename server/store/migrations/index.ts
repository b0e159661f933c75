import type { Dialect } from "../connection";
import * as v1 from "./v1";
import * as v2 from "./v2";
import * as v3 from "./v3";

export type Migration = Record<Dialect, string>;

/** In order. A database's format version is the number of these that it has had. */
export const migrations: readonly Migration[] = [v1, v2, v3];
