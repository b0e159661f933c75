// A move of several claims, from a batch or from what a stopped run left.
import type { Remedy } from "@/server/model/finding";
import { sameJson, type JsonObject } from "@/server/model/json";
import { MOST_IN_A_MOVE } from "@/server/model/limits";
import type { Blocker, Plan } from "@/server/model/plan";
import { qualifiedName, uniqueRefs, type Ref } from "@/server/model/ref";
import { count } from "@/server/model/words";
import { argumentsOf } from "../check";
import { isMovable } from "./movable";

export const MOVE_VOLUME = "move-volume";

interface Item {
  playbook: string;
  target: Ref;
  options?: JsonObject;
}

function asOne([target, ...rest]: readonly [Ref, ...Ref[]], options: JsonObject): { target: Ref; options: JsonObject } {
  return { target, options: { ...options, claims: rest.map(qualifiedName) } };
}

/** The items of a batch run side by side, which would stop all their workloads at once. */
export function whyNotBatched(items: readonly Item[]): Blocker | null {
  const [first, ...rest] = items.filter(({ playbook }) => playbook === MOVE_VOLUME);
  if (!first || rest.length === 0) return null;
  const { options = {}, target } = first;
  const alike = rest.filter((each) => each.target.source === target.source && sameJson(each.options ?? {}, options));
  const others = options.claims === undefined ? alike.slice(0, MOST_IN_A_MOVE).map((each) => each.target) : [];
  const remedy: Remedy = {
    playbook: MOVE_VOLUME,
    ...asOne([target, ...others], options),
    title: `Move ${count(others.length + 1, "PVC")} as one plan`,
  };
  return {
    message: `A batch would stop the workloads of its ${rest.length + 1} moves all at once. Give one move the other PVCs in its option "claims", and it stops one workload at a time.`,
    ...(others.length > 0 && { remedy }),
  };
}

/** The claims that have yet to move. One that has moved is another object, so it is never moved twice. */
export function restOfMove(
  plan: Plan,
  isGone: (ref: Ref) => boolean,
): { target: Ref; options: JsonObject } | undefined {
  const moves = plan.steps
    .flatMap(({ preconditions }) => preconditions)
    .flatMap(({ type, args }) => (type === isMovable.type ? argumentsOf(isMovable, args) : []));
  const [next, ...rest] = uniqueRefs(moves.map(({ claim }) => claim)).filter((claim) => !isGone(claim));
  // With none left, an old PV still leads to a swap that has not ended.
  const target = next ?? moves.findLast(({ pv }) => !isGone(pv))?.pv;
  return target && asOne([target, ...rest], plan.options);
}
