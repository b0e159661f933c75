import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { warningsAbout } from "@/server/inventory/links";
import { brokenExpectation } from "@/server/model/edits";
import { fieldOf, isKubeObject } from "@/server/model/kubernetes/object";
import { Claims, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { describeRef, type Ref } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { storedRef, strings } from "../arguments";
import { defineCheck, failed, goneOrReplaced, met, pending } from "../check";
import { testField } from "../shell/kubectl";
import { whyNeverBound, whyNeverReclaimed } from "./dead-ends";

const UID = ["metadata", "uid"];
const NOT_KUBERNETES = new Set(["Disk", "DiskCopy", "Machine", "ManagedCluster", "Actor"]);

function lastWarning(object: Ref, inventory: Inventory): string {
  const warning = warningsAbout(inventory, object)[0]?.message;
  return warning ? ` Its last warning: ${warning}` : "";
}

/** The very object is gone. Another may have its name by now. */
export const isGone = defineCheck({
  type: "gone",
  /** `reclaimedAfter` is for a PV that its provisioner is to delete: errors since that time may end the wait. */
  args: z.object({ target: storedRef, reclaimedAfter: z.number().optional() }),
  text: ({ target }) => `${capitalize(describeRef(target))} is gone.`,
  judge({ target, reclaimedAfter }, inventory) {
    const fact = inventory.resolve(target);
    if (!fact) return met(`${capitalize(describeRef(target))} is gone.`);
    if (!isKubeObject(fact)) return pending(`${capitalize(describeRef(target))} is still there.`);
    const never = reclaimedAfter && whyNeverReclaimed(fact as PersistentVolume, reclaimedAfter, inventory);
    if (never) return failed(`${capitalize(describeRef(target))} is still there. ${never}`);
    const held = fact.deletedAt !== null && fact.finalizers.length > 0 ? `, held by ${listOf(fact.finalizers)}` : "";
    return pending(`${capitalize(describeRef(target))} is still there${held}.${lastWarning(fact, inventory)}`);
  },
  shell: ({ target }, kubectl) =>
    NOT_KUBERNETES.has(target.kind)
      ? null
      : testField(kubectl(target.source), target, { path: UID, value: target.uid ?? null }, "!="),
});

/** The very object is there, with these values. Paths are those of the real object, among its kind's kept fields. */
export const hasFields = defineCheck({
  type: "fields",
  args: z.object({ target: storedRef, expect: z.array(z.object({ path: strings.readonly(), value: z.json() })) }),
  text({ target, expect }) {
    const values = expect.map(({ path, value }) =>
      value === null
        ? `no ${path.at(-1)}`
        : `${path.at(-1)} ${typeof value === "string" ? value : JSON.stringify(value)}`,
    );
    return `${capitalize(describeRef(target))} ${values.length > 0 ? `has ${listOf(values)}` : "is still there"}.`;
  },
  judge({ target, expect }, inventory) {
    const fact = inventory.resolve(target);
    if (!fact) return goneOrReplaced(target);
    const broken = brokenExpectation(expect, (path) => fieldOf(fact, path));
    if (!broken) return met();
    const seen = `On ${describeRef(target)}, ${broken}.`;
    if (fact.kind !== Claims.kind || !expect.some(({ value }) => value === "Bound")) return pending(seen);
    const never = whyNeverBound(fact as Claim, inventory);
    return never ? failed(`The PVC cannot be bound. ${never}`) : pending(seen + lastWarning(fact, inventory));
  },
  shell({ target, expect }, kubectl) {
    if (NOT_KUBERNETES.has(target.kind)) return null;
    const identity = target.uid ? [{ path: UID, value: target.uid }] : [];
    return (
      [...identity, ...expect]
        .map((expectation) => testField(kubectl(target.source), target, expectation))
        .join(" && ") || null
    );
  },
});
