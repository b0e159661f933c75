import { z } from "zod";
import { hostsOf } from "@/server/inventory/disks/machines";
import { clusterServiceOf, clusterServiceTitle } from "@/server/inventory/disks/managed-clusters";
import { podsNaming } from "@/server/inventory/links";
import type { Act } from "@/server/model/act";
import { Disks, Machines, ManagedClusters } from "@/server/model/cloud";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { describeRef, qualifiedName, type Ref } from "@/server/model/ref";
import { capitalize, count, listOf } from "@/server/model/words";
import { oneTarget, storedRef, strings } from "../../arguments";
import { defineCheck, defineSelection, failed, met, pending } from "../../check";
import { hasFields, isGone } from "../../parts/checks";
import { diskIsFree } from "../../parts/disks";
import { NOT_KEPT } from "../../parts/disposal";
import { isUnwanted } from "../../parts/volume-checks";

/** A PV that the plan does not know has had no forecast, and nobody has said whether to keep it. */
export const hasOnlyPvs = defineCheck({
  type: "only-these-pvs",
  args: z.object({ source: z.string(), uids: strings }),
  text: ({ source, uids }) => `${source} has no PV but the ${uids.length} that the plan expects.`,
  judge({ source, uids }, inventory) {
    const known = new Set(uids);
    const others = inventory
      .at(source)
      .list(PersistentVolumes)
      .filter(({ uid }) => !known.has(uid));
    const names = others.map(({ name, spec: { claimRef } }) =>
      claimRef?.name ? `${name} (PVC ${claimRef.namespace}/${claimRef.name})` : name,
    );
    return others.length > 0
      ? failed(`The plan does not cover PV ${listOf(names)}. Plan again, and stop whatever makes new PVCs.`)
      : met();
  },
});

export const hasNoPods = defineCheck({
  type: "claim-has-no-pods",
  args: z.object({ claim: storedRef }),
  text: ({ claim }) => `No pod names PVC ${qualifiedName(claim)}.`,
  judge({ claim }, inventory) {
    const pods = podsNaming(inventory.at(claim), claim);
    return pods.length > 0
      ? pending(`${capitalize(listOf(pods.map(describeRef)))} still ${pods.length === 1 ? "names" : "name"} it.`)
      : met();
  },
});

export const isGoneOrUnmarked = defineCheck({
  type: "gone-or-unmarked",
  args: oneTarget,
  text: ({ target }) => `${capitalize(describeRef(target))} is gone, or has no keep mark.`,
  judge: ({ target }, inventory) =>
    inventory.resolve(target) ? hasFields.judge({ target, expect: [NOT_KEPT] }, inventory) : met(),
  shell({ target }, kubectl) {
    const [gone, unmarked] = [
      isGone.shell?.({ target }, kubectl),
      hasFields.shell?.({ target, expect: [NOT_KEPT] }, kubectl),
    ];
    return gone && unmarked ? `{ ${gone}; } || { ${unmarked}; }` : null;
  },
});

export const keepersAreThere = defineCheck({
  type: "keepers-there",
  args: z.object({ disks: z.array(storedRef) }),
  text: ({ disks }) => `The cloud still has ${listOf(disks.map(describeRef))}.`,
  judge({ disks }, inventory) {
    const lost = disks.filter((disk) => (inventory.resolve(disk, Disks)?.state ?? "deleting") === "deleting");
    return lost.length > 0
      ? failed(
          `${capitalize(listOf(lost.map(describeRef)))} should have been kept, but the cloud has deleted or is deleting ${lost.length === 1 ? "it" : "them"}.`,
        )
      : met(`The cloud still has ${count(disks.length, "kept disk")}.`);
  },
});

/** `service` is for the wording alone, and is not stored. */
export const clusterIsGone = defineCheck<{ managed: Ref | null; machines: Ref[]; service?: string }>({
  type: "cluster-gone",
  args: z.object({ managed: storedRef.nullable(), machines: z.array(storedRef) }),
  text: ({ service, machines }) =>
    `${service ? `${service} no longer lists the cluster, and its` : "The cluster's"} ${count(machines.length, "machine")} are gone.`,
  judge({ managed, machines }, inventory) {
    const record = managed && inventory.resolve(managed, ManagedClusters);
    if (record && !clusterServiceOf(inventory.at(record))?.isDeleted?.(record))
      return pending(`${clusterServiceTitle(inventory.at(record))} still lists it, as ${record.status}.`);
    const listed = new Set(
      [...new Set(machines.map(({ source }) => source))].flatMap((source) =>
        inventory
          .at(source)
          .list(Machines)
          .map(({ uid }) => uid),
      ),
    );
    const left = machines.filter(({ uid }) => listed.has(uid ?? ""));
    // A list may leave out the parts of a cloud that cannot be reached, so an absence is confirmed one by one.
    const there = left.length > 0 ? left : machines.filter((machine) => inventory.resolve(machine, Machines));
    return there.length > 0 ? pending(`${count(there.length, "machine")} still there.`) : met("The cluster is gone.");
  },
});

/** Most root disks go with their machines. These checks and selections serve for one that has, too. */
export const leftoverIsFree = defineCheck({
  type: "leftover-free",
  args: oneTarget,
  text: ({ target }) => `${capitalize(describeRef(target))} is gone, or attached to no machine.`,
  judge: ({ target }, inventory) =>
    inventory.resolve(target, Disks) ? diskIsFree.judge({ target }, inventory) : met("The disk is gone already."),
});

export const leftoverIsUnwanted = defineCheck({
  type: "leftover-unwanted",
  args: oneTarget,
  text: ({ target }) => `${capitalize(describeRef(target))} is gone, or nothing uses or wants it.`,
  judge: ({ target }, inventory) =>
    inventory.resolve(target, Disks) ? isUnwanted.judge({ target }, inventory) : met(),
});

export const detachesFromGoneMachines = defineSelection({
  type: "detach-from-gone-machines",
  args: oneTarget,
  text: ({ target }) => `Detach ${describeRef(target)} from any machine that is gone.`,
  select({ target }, inventory) {
    const disk = inventory.resolve(target, Disks);
    return (disk ? hostsOf(disk, inventory) : []).flatMap(({ attachment, power }) =>
      power === "gone" ? { type: "detach-disk" as const, target, machine: attachment.machine } : [],
    );
  },
});

/** What copies a disk, and what deletes it. */
const storedAct: z.ZodType<Act> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("delete-disk"), target: storedRef }),
  z.object({
    type: z.literal("copy-disk"),
    target: storedRef,
    key: z.string(),
    expiresAt: z.number().nullable(),
    place: z.string().optional(),
  }),
  z.object({ type: z.literal("remember"), target: storedRef, topic: z.string(), key: z.string(), value: z.json() }),
]);

export const actsIfLeft = defineSelection({
  type: "if-disk-is-left",
  args: z.object({ target: storedRef, acts: z.array(storedAct) }),
  text: ({ target }) => `Only if ${describeRef(target)} is still there.`,
  select: ({ target, acts }, inventory) => (inventory.resolve(target, Disks) ? acts : []),
});
