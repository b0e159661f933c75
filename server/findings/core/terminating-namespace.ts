import { finalizedKindsIn } from "@/server/holders/finalizers";
import { volumeOfClaim } from "@/server/inventory/chains/kubernetes";
import { claimDeleteBlockers } from "@/server/inventory/delete-blockers";
import { namespaceConditions } from "@/server/inventory/namespace-blockers";
import { Namespaces, type Namespace } from "@/server/model/kubernetes/cluster";
import { Claims } from "@/server/model/kubernetes/storage";
import { sumOfBytes } from "@/server/model/lists";
import { describeRef } from "@/server/model/ref";
import { chainOf } from "@/server/model/volume";
import { count, listOf } from "@/server/model/words";
import type { ObjectRule } from "../rule";
import { explainDelete } from "../storage/overdue-delete";
import { blockerEvidence, stuckTerminating } from "./terminating";

export const terminatingNamespace: ObjectRule<Namespace> = {
  id: "terminating-namespace",
  title: "Namespace stuck Terminating",
  kind: Namespaces,
  check(namespace, inventory) {
    if (namespace.deletedAt === null || !inventory.isOverdue(namespace.deletedAt)) return null;
    const cluster = inventory.at(namespace);
    const claims = inventory.optional(() => cluster.list(Claims, namespace.name));
    const volumes = claims.map((claim) => inventory.optional(() => volumeOfClaim(claim, inventory)));
    const blocked = claims
      .filter(({ deletedAt }) => deletedAt !== null)
      .map((claim) => ({ claim, ...blockerEvidence(inventory, () => claimDeleteBlockers(cluster, claim)) }));
    const others = finalizedKindsIn(inventory.registry)
      .filter(({ kind }) => kind.namespaced)
      .flatMap((finalized) =>
        inventory
          .optional(() => cluster.list(finalized.kind, namespace.name))
          .flatMap((object) => {
            const found = object.deletedAt === null ? null : explainDelete(object, finalized, inventory);
            return found ? { object, ...found } : [];
          }),
      );
    const evidence = [
      ...blocked.flatMap(({ claim, evidence: items }) =>
        items.map((item) => ({
          ...item,
          text: `It waits for PVC ${claim.name}. ${item.text}`,
          ref: item.ref ?? claim,
        })),
      ),
      ...others.flatMap(({ object, evidence: [cause] }) =>
        cause ? { text: `It waits for ${describeRef(object)}. ${cause.text}`, ref: object } : [],
      ),
      ...namespaceConditions(namespace).map((text) => ({ text })),
    ];
    const related = [
      ...volumes.flatMap(chainOf),
      ...blocked.flatMap((found) => found.related),
      ...others.flatMap((found) => [found.object, ...found.related]),
    ];
    const waitsFor = [
      ...(blocked.length > 0 ? [count(blocked.length, "PVC")] : []),
      ...(others.length > 0 ? [count(others.length, blocked.length > 0 ? "other object" : "storage object")] : []),
    ];
    const brief =
      waitsFor.length > 0 ? `It waits for ${listOf(waitsFor)} to be deleted.` : "No PVC in it is seen to block that.";
    return {
      ...stuckTerminating(namespace, { evidence, related, brief }, inventory),
      volumeIds: volumes.map(({ id }) => id),
      bytes: volumes.length > 0 ? sumOfBytes(volumes) : null,
    };
  },
};
