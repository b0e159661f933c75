import type { Policy, PolicyMatch } from "@/server/model/policy";
import { count, DAY, formatNumber, HOUR, MINUTE, SECOND } from "@/server/model/words";

const UNITS = [
  [DAY, "day"],
  [HOUR, "hour"],
  [MINUTE, "minute"],
] as const;
const either = new Intl.ListFormat("en-GB", { type: "disjunction" });
const both = new Intl.ListFormat("en-GB");

/** Exact, as the config has it: 36 hours is not "1 day". */
export function formatPeriod(ms: number): string {
  const [size, unit] = UNITS.find(([each]) => ms >= each && ms % each === 0) ?? [SECOND, "second"];
  return count(ms / size, unit);
}

/** Words of a sentence. `code` is the config's own text. */
export type Phrase = (string | { code: string })[];

function listed(lead: string, items: string[] | undefined, format = either): Phrase {
  if (!items) return [];
  const parts = format.formatToParts(items);
  return [` ${lead} `, ...parts.map(({ type, value }) => (type === "element" ? { code: value } : value))];
}

function scopeOf({ namespaces, sources, storageClasses, labels, rules }: PolicyMatch): Phrase {
  const pairs = labels && Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return [
    ...listed("in namespace", namespaces),
    ...listed("in source", sources),
    ...listed("of StorageClass", storageClasses),
    ...listed("labelled", pairs, both),
    ...listed("found by the rule", rules),
  ];
}

/** The whole policy in plain words. In preview it says what it would do. */
export function describePolicy({ match, idleForMs, noticeMs, action, purgeAfterMs, maxPerDay, mode }: Policy): Phrase {
  const does = (verb: string): string => (mode === "preview" ? verb : `${verb}s`);
  const wait = noticeMs > 0 ? [`${does("tell")} the owner`, `${does("wait")} ${formatPeriod(noticeMs)}`] : [];
  const purge = purgeAfterMs === null ? [] : [`${does("purge")} it ${formatPeriod(purgeAfterMs)} later`];
  const acts = action === "notify" ? [`${does("tell")} the owner`] : [...wait, `${does("quarantine")} it`, ...purge];
  const idle = idleForMs > 0 ? ` has been idle for ${formatPeriod(idleForMs)}` : " is known to be idle";
  const subject = mode === "preview" ? "this policy would" : "this policy";
  return [
    "When an orphan",
    ...scopeOf(match),
    `${idle}, ${subject} ${both.format(acts)}. At most ${formatNumber(maxPerDay)} a day.`,
  ];
}
