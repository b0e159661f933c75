import type { Gap } from "./fact";
import type { Usage } from "./volume";
import { listOf } from "./words";

/** Ends the name of a kind that was read in the source's own namespaces, and was wanted of the rest too. */
export const ELSEWHERE = " of other namespaces";

const SHORT_NAMES: Record<string, string> = {
  persistentvolumes: "PVs",
  persistentvolumeclaims: "PVCs",
  storageclasses: "StorageClasses",
  volumeattachments: "VolumeAttachments",
  volumesnapshotcontents: "VolumeSnapshotContents",
};

export function isOutOfScope({ state }: Gap): boolean {
  return state === "out-of-scope";
}

/** Nothing that can be seen wants it, and all that went unread lies beyond the source's namespaces or rights. */
export function isUnwantedInScope(usage: Usage): boolean {
  return usage.state === "unproven" && usage.gaps.every(isOutOfScope);
}

/** "PVs, other namespaces, and nodes": what a person would miss most comes first. */
export function namesOfUnseen(kinds: readonly string[], most?: number): string {
  const whole = kinds.filter((kind) => !kind.endsWith(ELSEWHERE));
  const names = whole.map((kind) => SHORT_NAMES[kind] ?? kind);
  const [short, others] = [Object.values(SHORT_NAMES), whole.length < kinds.length ? ["other namespaces"] : []];
  const rank = (name: string): number => Number(!short.includes(name));
  return listOf([...new Set([...others, ...names].sort((a, b) => rank(a) - rank(b)))], most);
}
