import { z } from "zod";
import type { TeardownGuard } from "@/server/extension-points/clusters";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { asSafetyCopy } from "@/server/inventory/safety-copies";
import { DiskCopies, type Disk, type DiskCopy } from "@/server/model/cloud";
import type { Blocker } from "@/server/model/plan";
import { lastPart } from "@/server/model/ref";
import { count, listOf } from "@/server/model/words";
import { strings } from "@/server/playbooks/arguments";
import { defineCheck, failed, met } from "@/server/playbooks/check";
import { describeDisk } from "@/server/playbooks/parts/disks";
import { groupOfId } from "../disks";
import { type ResourceGroups } from "./resource-groups";

export function groupOfCopy(disk: Disk): string {
  return disk.copyPlace?.name ?? groupOfId(disk.name) ?? "";
}

function safetyCopiesIn(sources: readonly string[], groups: readonly string[], inventory: Inventory): DiskCopy[] {
  return sources
    .flatMap((source) => inventory.at(source).list(DiskCopies))
    .filter(({ key, name, state }) => key && state !== "deleting" && groups.includes(groupOfId(name) ?? ""));
}

export const hasOnlyCopies = defineCheck({
  type: "only-these-copies",
  args: z.object({ sources: strings, groups: strings, uids: strings }),
  text: ({ groups, uids }) =>
    `${listOf(groups)} holds no safety copy but the ${uids.length} that the plan lists as lost.`,
  judge({ sources, groups, uids }, inventory) {
    const known = new Set(uids);
    const others = safetyCopiesIn(sources, groups, inventory).filter(({ uid }) => !known.has(uid));
    return others.length > 0
      ? failed(
          `Safety copy ${listOf(others.map(({ name }) => lastPart(name)))} would be deleted with the cluster. Plan again.`,
        )
      : met();
  },
});

/** A copy is of no use once the group that holds it, or its key, has gone with the cluster. */
export function doomedCopyBlockers(copied: readonly Disk[], { deleted }: ResourceGroups): Blocker[] {
  const inside = copied.filter((disk) => deleted.includes(groupOfCopy(disk)));
  const keys = copied.flatMap(({ setup }) =>
    Object.values(setup?.settings ?? {})
      .map(String)
      .filter((id) => deleted.includes(groupOfId(id) ?? "")),
  );
  return [
    ...(inside.length > 0
      ? [
          `The safety copy of ${listOf(inside.map(describeDisk))} would be in the node resource group, which AKS deletes with the cluster. Set \`copyResourceGroup\` for this cloud to another group, or make no safety copies.`,
        ]
      : []),
    ...[...new Set(keys)].map(
      (id) =>
        `A safety copy would depend on ${id}, which AKS deletes with the node resource group. Give the disk one in another group, or make no safety copies.`,
    ),
  ].map((message) => ({ message }));
}

/** The safety copies of earlier plans that are in the node resource group. Each may be the last of its data. */
export function earlierCopies(
  cluster: Scope,
  { deleted: groups }: ResourceGroups,
  inventory: Inventory,
): Omit<TeardownGuard, "blockers"> {
  const sources = inventory.peers(cluster, "cloud").flatMap(({ source }) => {
    const { type, live } = inventory.source(source) ?? {};
    return groups.length > 0 && type === "azure" && live ? source : [];
  });
  const copies = safetyCopiesIn(sources, groups, inventory);
  const checks = sources.length > 0 ? [hasOnlyCopies({ sources, groups, uids: copies.map(({ uid }) => uid) })] : [];
  if (copies.length === 0) return { checks, warnings: [], confirmations: [] };
  const named = copies.map((copy) => `${lastPart(copy.name)} (${asSafetyCopy(copy, inventory)?.of})`);
  return {
    checks,
    warnings: [
      `The node resource group holds ${count(copies.length, "earlier safety copy", "earlier safety copies")}, which Azure cannot move. To save the data, first restore it to another group, or copy it there with: az snapshot create --incremental=true --source=ID --resource-group=GROUP --name=NAME`,
    ],
    confirmations: [
      {
        id: "lose-copies",
        prompt: `These safety copies will be deleted with the cluster: ${listOf(named, Infinity)}.`,
        expected: `lose ${count(copies.length, "copy", "copies")}`,
      },
    ],
  };
}
