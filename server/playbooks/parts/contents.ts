import { volumeOfRef } from "@/server/inventory/chains";
import { inspectionOf } from "@/server/inventory/inspections";
import type { Inventory } from "@/server/inventory/inventory";
import { idleOf } from "@/server/inventory/idle-time";
import { describeContents, newestChangeIn, viewOfContents, type Contents } from "@/server/model/contents";
import type { PlannedContents, PlanTable } from "@/server/model/plan";
import { describeRef, type Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { formatDuration, formatNumber, listOf, sentences } from "@/server/model/words";
import { whyNotInspectable } from "../inspect/obstacles";
import type { PlanDraft } from "../playbook";
import { wasUsedSince } from "./grace";

/** A PV's idle time starts again with its release, which is no use of it. */
function isOutdated({ at }: Contents, volume: Volume, inventory: Inventory): boolean {
  const idleSince = volume.claim && idleOf(volume, inventory, "use").since;
  return wasUsedSince(at, volume, inventory) || (idleSince ?? 0) > at;
}

function canLookInside(volume: Volume, inventory: Inventory): boolean {
  const { live = false, readOnlyReason } = inventory.source(volume.head.source) ?? {};
  return inventory.settings.helpers.enabled && live && !readOnlyReason && !whyNotInspectable(volume, inventory);
}

function lookUp(target: Ref, inventory: Inventory): PlannedContents | undefined {
  const volume = volumeOfRef(target, inventory);
  if (!volume || !(volume.claim ?? volume.pv)) return undefined;
  const inspection = inspectionOf(volume, inventory);
  // A batch offers no look.
  const canLook = !inventory.isBrief && canLookInside(volume, inventory);
  if (!inspection) return canLook ? { volumeId: volume.id, seen: null, usedSince: false, canLook } : undefined;
  const { about: _about, ...contents } = inspection;
  const seen = viewOfContents(contents, { namesWithheld: true });
  return { volumeId: volume.id, seen, usedSince: isOutdated(contents, volume, inventory), canLook };
}

/** What is on the volume that a plan removes. What cannot be read for this blocks nothing. */
export function contentsOf(target: Ref, inventory: Inventory): PlannedContents | undefined {
  return inventory.probe(() => inventory.optional(() => lookUp(target, inventory))).value;
}

function rowsOf({ target, contents }: PlanDraft & { target: Ref }, now: number): PlanTable["rows"] {
  if (!contents?.seen) return [];
  const { seen, usedSince } = contents;
  const [labels, changedAt] = [seen.guesses.map(({ label }) => label), newestChangeIn(seen)];
  const ago = (time: number): string => `${formatDuration(now - time)} ago`;
  const cells = [
    describeRef(target),
    sentences(labels.length > 0 ? `It seems to hold ${listOf(labels)}.` : undefined, describeContents(seen)),
    changedAt === null ? "" : changedAt > now ? "In the future" : ago(changedAt),
    `${ago(seen.at)}${usedSince ? ", and it has been used since" : ""}`,
  ];
  return [usedSince || !seen.complete ? { cells, tone: "warning" } : { cells }];
}

/** For a plan of many volumes: those that someone has looked inside. */
export function contentsTables(items: readonly (PlanDraft & { target: Ref })[], inventory: Inventory): PlanTable[] {
  const rows = items.flatMap((item) => rowsOf(item, inventory.now));
  if (rows.length === 0) return [];
  const title =
    rows.length === items.length
      ? "What is on them"
      : `What is on ${formatNumber(rows.length)} of them. Nobody has looked inside the rest`;
  return [{ title, columns: ["Volume", "Contents", "Newest change", "Looked"], rows }];
}
