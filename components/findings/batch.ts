import type { Finding, PlanLink } from "@/server/model/finding";
import type { Json } from "@/server/model/json";
import { MOST_IN_A_BATCH } from "@/server/model/limits";
import { refKey } from "@/server/model/ref";
import { capitalize, formatNumber } from "@/server/model/words";

export type Selected = Pick<Finding, "id" | "bytes" | "remedies" | "idle"> & {
  volumeId?: string | null;
  groupId?: string | null;
};

/** The playbooks that every selected finding offers. */
export function sharedPlaybooks(selected: readonly Selected[]): { value: string; label: string }[] {
  const playbooks = new Set(selected[0]?.remedies.map(({ playbook }) => playbook));
  return [...playbooks].flatMap((value) => {
    const titles = new Set(selected.map(({ remedies }) => remedies.find(({ playbook }) => playbook === value)?.title));
    if (titles.has(undefined)) return [];
    const [title] = titles;
    return { value, label: titles.size === 1 && title ? title : capitalize(value.replaceAll("-", " ")) };
  });
}

/** One request for all that is selected: by the playbook named, else by each finding's recommended remedy. */
export function batchOf(selected: readonly Selected[], chosen: string): PlanLink | undefined {
  const remedies = selected.flatMap(
    ({ remedies }) => remedies.find(({ playbook }) => !chosen || playbook === chosen) ?? [],
  );
  const distinct = new Map(
    remedies.map(({ title: _title, ...item }) => [
      JSON.stringify([item.playbook, refKey(item.target), item.options]),
      item,
    ]),
  );
  const items = [...distinct.values()];
  const [first] = items;
  return first && items.length > 1
    ? { playbook: "batch", target: first.target, options: { items: items as unknown as Json } }
    : first;
}

/** "Quarantine all 3". It counts only those that one plan will take. A longer title is said of one, and does not fit. */
export function titleForMany(title: string, selectable: number, all: number): string {
  const taken = Math.min(selectable, MOST_IN_A_BATCH);
  const which = taken === all ? `all ${formatNumber(all)}` : `${formatNumber(taken)} of ${formatNumber(all)}`;
  return `${title.includes(" ") ? "Plan for" : title} ${which}`;
}
