import { join, raw, sqltag, type Sql } from "@prisma/client/runtime/client";
import type { FiledUnder } from "@/server/model/cluster-choice";
import { NONE } from "@/server/model/page";
import type { Principal } from "@/server/model/principal";
import { idInUrl } from "@/server/model/resource-url";
import { storableText } from "@/server/store/connection";
import { sourcesOf } from "@/server/store/narrowed";
import { reachOf } from "@/server/store/reach";

// Searches are in SQL, the same on both databases, since Prisma can neither escape LIKE on SQLite nor sort by a CASE.

/** How the queries name the tables: `e` is TimelineEvent, and `r` is VolumeRecord. */
type Table = "e" | "r";

export type Condition = Sql | false | null | undefined | "";

export function allOf(conditions: readonly Condition[]): Sql {
  const given = conditions.flatMap((each) => each || []);
  return given.length > 0 ? sqltag`(${join(given, " AND ")})` : raw("1 = 1");
}

export function isAmong(column: string, values: readonly string[]): Sql {
  return values.length > 0 ? sqltag`${raw(column)} IN (${join(values.map(storableText))})` : raw("1 = 0");
}

/** Null for a principal with no limit. */
export function inReach(table: Table, principal: Principal): Sql | null {
  const places = reachOf(principal, "viewer")?.OR.map(({ source, namespace }) =>
    allOf([
      source && isAmong(`${table}."source"`, source.in),
      namespace && isAmong(`${table}."namespace"`, namespace.in),
    ]),
  );
  return places ? sqltag`(${join(places, " OR ")})` : null;
}

export function inPlace(
  table: Table,
  { source, namespace, only }: { source?: string; namespace?: string; only?: FiledUnder },
): Sql {
  return allOf([
    only && isAmong(`${table}."source"`, sourcesOf(only)),
    source && isAmong(`${table}."source"`, [source]),
    namespace === NONE
      ? raw(`${table}."namespace" IS NULL`)
      : namespace && isAmong(`${table}."namespace"`, [namespace]),
  ]);
}

/** Each word of a search, in the spellings that may match: as it was typed, and as the id in a URL. */
export function termsOf(q: string): string[][] {
  const words = storableText(q).toLowerCase().split(/\s+/).filter(Boolean);
  return words.map((word) => [...new Set([word, idInUrl(word)])]);
}

export function hasWords(q: string): Sql {
  const contains = (text: string): Sql => sqltag`r."words" LIKE ${`%${text.replace(/[%_!]/g, "!$&")}%`} ESCAPE '!'`;
  // A UID is not among the words, and must be given whole.
  const given = q.split(/\s+/);
  const hasUid = (word: string): Sql => {
    const aliases = isAmong(`a."alias"`, [word, ...given.filter((each) => each.toLowerCase() === word)]);
    return sqltag`r."key" IN (SELECT a."volumeKey" FROM "VolumeAlias" a WHERE ${aliases})`;
  };
  return allOf(termsOf(q).map((each) => sqltag`(${join([...each.map(contains), hasUid(each[0] ?? "")], " OR ")})`));
}
