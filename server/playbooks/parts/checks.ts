import { z } from "zod";
import { brokenExpectation } from "@/server/model/edits";
import { fieldOf, isKubeObject } from "@/server/model/kubernetes/object";
import { describeRef } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { warningsAbout } from "@/server/inventory/links";
import { oneTarget, storedRef, strings } from "../arguments";
import { defineCheck, goneOrReplaced, met, pending } from "../check";
import { testField } from "../shell/kubectl";

const UID = ["metadata", "uid"];
const NOT_KUBERNETES = new Set(["Disk", "DiskCopy", "Machine", "ManagedCluster", "Actor"]);

/** The very object is gone. Another may have its name by now. */
export const isGone = defineCheck({
  type: "gone",
  args: oneTarget,
  text: ({ target }) => `${capitalize(describeRef(target))} is gone.`,
  judge({ target }, inventory) {
    const fact = inventory.resolve(target);
    if (!fact) return met(`${capitalize(describeRef(target))} is gone.`);
    if (!isKubeObject(fact)) return pending(`${capitalize(describeRef(target))} is still there.`);
    const held = fact.deletedAt !== null && fact.finalizers.length > 0 ? `, held by ${listOf(fact.finalizers)}` : "";
    const warning = warningsAbout(inventory, fact)[0]?.message;
    return pending(
      `${capitalize(describeRef(target))} is still there${held}.${warning ? ` Its last warning: ${warning}` : ""}`,
    );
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
    return broken ? pending(`On ${describeRef(target)}, ${broken}.`) : met();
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
