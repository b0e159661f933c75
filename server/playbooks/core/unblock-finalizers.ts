import { z } from "zod";
import { isCollectorFinalizer } from "@/server/inventory/delete-blockers";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { storedRef, strings } from "../arguments";
import { defineCheck, met, pending } from "../check";
import type { StepDraft } from "../playbook";

/** The garbage collector's own may be waiting for another object of the same plan. */
function otherFinalizers({ finalizers }: KubeObject, named: readonly string[]): string[] {
  return finalizers.filter((each) => !named.includes(each) && !isCollectorFinalizer(each));
}

export const hasOnlyFinalizers = defineCheck({
  type: "only-finalizers",
  args: z.object({ target: storedRef, finalizers: strings }),
  text: ({ target, finalizers }) => `${capitalize(describeRef(target))} is held by nothing but ${listOf(finalizers)}.`,
  judge({ target, finalizers }, inventory) {
    const object = inventory.resolve<KubeObject>(target);
    const others = object ? otherFinalizers(object, finalizers) : [];
    return others.length > 0 ? pending(`${capitalize(describeRef(target))} is held by ${listOf(others)}.`) : met();
  },
});

/** Safety rule 12: the wait to put before these finalizers are removed. None if they are all that holds the object. */
export function awaitOtherFinalizers(object: KubeObject, finalizers: string[]): StepDraft[] {
  const others = otherFinalizers(object, finalizers);
  if (finalizers.length === 0 || others.length === 0) return [];
  const target = refOf(object);
  return [
    {
      title: `Wait until the other finalizers of ${describeRef(target)} are removed`,
      reason: "A finalizer cannot be put back, so none is removed until the delete is sure to finish.",
      target,
      done: [hasOnlyFinalizers({ target, finalizers })],
      waitsFor: `${listOf(others)} to be released`,
    },
  ];
}
