import { destroysData, type Confirmation, type Plan } from "@/server/model/plan";
import { describeRef, lastPart, type Ref } from "@/server/model/ref";

/** A plan made of several replaces their typed names with one. Any other consent is asked for by itself. */
export const TYPED_NAME = "name";

/** Safety rule 8. A disk's id can be a long path, of which the last part is typed. */
export function typedName(target: Ref, consequence = "Its data will be destroyed."): Confirmation {
  return {
    id: TYPED_NAME,
    prompt: `Type the name of ${describeRef(target)}. ${consequence}`,
    expected: lastPart(target.name),
  };
}

export function asksTypedName({ confirmations }: Pick<Plan, "confirmations">): boolean {
  return confirmations.some(({ id, expected }) => id === TYPED_NAME && expected.trim() !== "");
}

/** No other consent stands in for it: one to stop a pod, say, tells nothing of the data. */
export function lacksTypedName(plan: Pick<Plan, "steps" | "confirmations">): boolean {
  return destroysData(plan) && !asksTypedName(plan);
}
