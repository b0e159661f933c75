import type { Policy } from "@/server/model/policy";
import { QUARANTINE_ANNOTATION } from "@/server/model/marks";
import type { Volume } from "@/server/model/volume";
import type { Inventory } from "./inventory";
import { rememberedLabelsOf } from "./remembered-labels";
import { claimSavedOn } from "./safety-copies";

/** `*` stands for any text, and nothing else is special: a source's id may hold slashes, brackets or a "!". */
export function fitsGlob(text: string, pattern: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (const part of rest) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return text.slice(from).endsWith(last);
}

/** A list that is left out fits everything. One that is given never fits what has no such value. */
export function fitsAny(value: string | null | undefined, patterns: readonly string[] | undefined): boolean {
  return !patterns || (!!value && patterns.some((pattern) => fitsGlob(value, pattern)));
}

/** Once a claim is gone, they come from the manifest that a quarantine keeps on the PV, or as we last saw them. */
function claimLabelsOf(volume: Volume, inventory: Inventory): Record<string, string> {
  const { claim, pv } = volume;
  if (claim) return claim.labels;
  const saved = pv && QUARANTINE_ANNOTATION in pv.annotations ? claimSavedOn(pv) : undefined;
  const { namespace, name } = pv?.spec.claimRef ?? {};
  return saved && saved.namespace === namespace && saved.name === name
    ? saved.labels
    : rememberedLabelsOf(volume, inventory);
}

function hasLabels(volume: Volume, wanted: Record<string, string>, inventory: Inventory): boolean {
  const labels = claimLabelsOf(volume, inventory);
  return Object.entries(wanted).every(
    ([key, pattern]) => Object.hasOwn(labels, key) && fitsGlob(labels[key] ?? "", pattern),
  );
}

/** Whether a volume is in a live source and fits a policy's `match`, but for `rules`, which take a verdict. */
export function matchesScope({ match }: Pick<Policy, "match">, volume: Volume, inventory: Inventory): boolean {
  const { source } = volume.head;
  return (
    fitsAny(volume.namespace, match.namespaces) &&
    fitsAny(source, match.sources) &&
    fitsAny(volume.storageClass, match.storageClasses) &&
    (!match.labels || hasLabels(volume, match.labels, inventory)) &&
    inventory.source(source)?.live === true
  );
}
