import { z } from "zod";
import type { Registry } from "@/server/extension-points/registry";
import { cleanerOf } from "@/server/inventory/disks/cleaners";
import { shortName } from "@/server/inventory/disks/marks";
import type { Inventory } from "@/server/inventory/inventory";
import { providerOf } from "@/server/inventory/providers";
import { Disks, type Disk } from "@/server/model/cloud";
import { KEEP_TAG } from "@/server/model/marks";
import { describeRef, refOf } from "@/server/model/ref";
import { legalTags } from "@/server/model/tags";
import type { Volume } from "@/server/model/volume";
import { capitalize, listOf } from "@/server/model/words";
import { oneTarget, storedRef } from "../arguments";
import { defineCheck, failed, met, pending } from "../check";
import type { StepDraft } from "../playbook";
import { awaitGoneStep, type StepDetails } from "./steps";

/** A null value stands for a tag that is absent. */
export type TagChanges = Record<string, string | null>;

/** The disk that we can read and act on. A handle that could mean several disks gives none. */
export function liveDiskOf({ disks }: Volume, inventory: Inventory): Disk | undefined {
  const [disk, ...others] = disks;
  return disk && others.length === 0 && inventory.source(disk.source)?.live ? disk : undefined;
}

export function describeDisk(disk: Disk): string {
  return `disk ${shortName(disk)}`;
}

export const diskIsFree = defineCheck({
  type: "disk-free",
  args: oneTarget,
  text: ({ target }) => `${capitalize(describeRef(target))} is attached to no machine.`,
  judge({ target }, inventory) {
    const disk = inventory.resolve(target, Disks);
    if (!disk) return failed(`${capitalize(describeRef(target))} is gone, or another disk has its name.`);
    if (disk.attachments[0])
      return pending(`${capitalize(describeDisk(disk))} is attached to ${disk.attachments[0].machine}.`);
    return disk.state === "available" || disk.state === "error"
      ? met()
      : pending(`${capitalize(describeDisk(disk))} is ${disk.providerState}.`);
  },
});

export const diskHasTags = defineCheck({
  type: "disk-tags",
  args: z.object({ target: storedRef, tags: z.record(z.string(), z.string().nullable()) }),
  text: ({ target, tags }) =>
    `${capitalize(describeRef(target))} has ${listOf(Object.entries(tags).map(([key, value]) => (value === null ? `no tag ${key}` : `tag ${key}=${value}`)))}.`,
  judge({ target, tags }, inventory) {
    const disk = inventory.resolve(target, Disks);
    if (!disk) return failed(`${capitalize(describeRef(target))} is gone, or another disk has its name.`);
    const legal = legalTags(providerOf(disk.provider, inventory.registry)?.marks, tags);
    const [key] = Object.entries(legal).find(([name, value]) => (disk.tags?.[name] ?? null) !== value) ?? [];
    return key ? pending(`On ${describeDisk(disk)}, tag ${key} is ${disk.tags?.[key] ?? "not set"}.`) : met();
  },
});

/** The tags that keep a disk from us and from its cloud's cleaner. A null reason takes them off. */
export function keepTags(disk: Disk, reason: string | null, registry: Registry): TagChanges {
  const theirs = cleanerOf(disk, registry)?.keepTag;
  return { [KEEP_TAG]: reason, ...(theirs && { [theirs.key]: reason === null ? null : theirs.value }) };
}

/** Changes a disk's tags, and reads them back. */
export function markDiskStep(
  disk: Disk,
  { tags, ...details }: StepDetails & { title: string; tags: TagChanges },
): StepDraft {
  const target = refOf(disk);
  return {
    target,
    act: { type: "mark-disk", target, tags },
    done: [diskHasTags({ target, tags })],
    waitsFor: "the tags to be confirmed",
    deadlineSeconds: 120,
    ...details,
  };
}

export function deleteDiskStep(disk: Disk, { preconditions = [], ...details }: StepDetails): StepDraft {
  const target = refOf(disk);
  return awaitGoneStep(target, {
    title: `Delete ${describeDisk(disk)}`,
    preconditions: [...preconditions, diskIsFree({ target })],
    act: { type: "delete-disk", target },
    waitsFor: `the cloud to delete ${describeDisk(disk)}`,
    deadlineSeconds: 900,
    ...details,
  });
}
