import { z } from "zod";
import type { Scope } from "@/server/inventory/inventory";
import { boundPv } from "@/server/inventory/links";
import { homeNodes, isLocal } from "@/server/inventory/locality";
import { isNodeDown } from "@/server/inventory/nodes";
import type { Remedy } from "@/server/model/finding";
import { Claims, PersistentVolumes, type Claim } from "@/server/model/kubernetes/storage";
import type { Choice } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { oneTarget } from "../arguments";
import { defineCheck, failed, met } from "../check";
import { typedName } from "../parts/confirmations";
import { givenUpEarlier } from "../parts/rest-of";
import { definePlaybook, refusal, targetOf } from "../playbook";
import { fitWarnings } from "./reclaim/fit";
import { moveOf, type Move } from "./reclaim/move";
import { isLastCopy } from "./reclaim/objections";
import { rebuildChoices, rebuildOptions } from "./reclaim/options";
import { rebuildOf } from "./reclaim/rebuild";
import { restOfRebuild } from "./reclaim/rest";
import { reviewOf } from "./reclaim/review";

/** Its PV is gone, or is local to a node that is down or gone. */
function isOutOfReach(claim: Claim, cluster: Scope): boolean {
  const pv = boundPv(cluster, claim);
  if (pv) return isLocal(pv) && homeNodes(cluster, pv).every(isNodeDown);
  return (
    Boolean(claim.spec.volumeName) &&
    claim.status.phase !== "Pending" &&
    !cluster.get(PersistentVolumes, claim.spec.volumeName ?? "")
  );
}

export const dataIsOutOfReach = defineCheck({
  type: "data-out-of-reach",
  args: oneTarget,
  text: ({ target }) => `The data of ${describeRef(target)} is still out of reach.`,
  judge({ target }, inventory) {
    const claim = inventory.resolve(target, Claims);
    return claim && !isOutOfReach(claim, inventory.at(claim))
      ? failed(`The data of ${describeRef(target)} is within reach again.`)
      : met();
  },
});

function homeOf(claim: Claim, cluster: Scope): Move["home"] {
  const pv = boundPv(cluster, claim);
  return pv && homeNodes(cluster, pv)[0];
}

/** The other replicas that were lost too. None of them can be healthy until it has had its own rebuild. */
function lostWith({ set, replica }: Move, cluster: Scope): Move[] {
  const lost = set.replicas.flatMap(({ name, claims }) =>
    name === replica.name ? [] : (claims.find((claim) => isOutOfReach(claim, cluster)) ?? []),
  );
  return lost.flatMap((claim) => moveOf(claim, homeOf(claim, cluster), cluster) ?? []);
}

/** One replica's reclaim, for when there is no node left to aim `reclaim-node` at. */
export const rebuildReplica = definePlaybook({
  id: "rebuild-replica",
  options: rebuildOptions.extend({ startEmpty: z.boolean().default(false) }),
  plan({ target, options: asked, planId, stopped }, inventory) {
    const rest = restOfRebuild(stopped);
    if (rest) return rest;
    const earlier = givenUpEarlier(stopped, inventory);
    const options = { ...asked, giveUp: [...new Set([...asked.giveUp, ...earlier.names])] };
    if (stopped && target.kind !== Claims.kind)
      return refusal(stopped.plan.title, {
        message:
          "The old PVCs are gone. What is left of their volumes is kept, and is listed under Findings once nothing wants it.",
      });
    const claim = targetOf(inventory, target, Claims);
    const cluster = inventory.at(claim);
    const home = homeOf(claim, cluster);
    const move = moveOf(claim, home, cluster);
    const title = `Rebuild ${move?.key ?? describeRef(claim)}`;
    if (!move)
      return refusal(title, { message: `No operator that Unberth knows would make ${describeRef(claim)} again.` });
    if (!isOutOfReach(claim, cluster)) {
      const remedy: Remedy | undefined = home && {
        playbook: "reclaim-node",
        target: refOf(home),
        title: `Reclaim node ${home.name}`,
      };
      return refusal(title, { message: `${capitalize(describeRef(claim))} still has its data.`, remedy });
    }

    const all = [move, ...lostWith(move, cluster)];
    const mayStartEmpty = isLastCopy(move, all) && all.every(({ homeState }) => homeState === "gone");
    const abandonLastCopy = mayStartEmpty && options.startEmpty;
    const rebuild = rebuildOf(
      move,
      { all, options, planId, guards: [dataIsOutOfReach({ target: claim })], abandonLastCopy },
      inventory,
    );
    const review = reviewOf([rebuild], inventory);
    const startEmpty: Choice = {
      type: "toggle",
      option: "startEmpty",
      label: "The data is lost: start again empty",
      help: "No other replica has it. Choose this only if the machine and its drives will not return.",
      value: options.startEmpty,
    };
    return {
      ...review,
      title,
      summary: `Removes the PVCs and the pod of ${move.replica.name}, so that ${describeRef(move.set.workload)} builds it again${abandonLastCopy ? ", empty" : " from the others"}.`,
      undo: {
        possible: false,
        text: "This cannot be undone. The replica will not use its old data again, even if that returns.",
      },
      steps: [rebuild.gate, ...rebuild.removal, rebuild.recovery, ...rebuild.disposals.flatMap(({ steps }) => steps)],
      warnings: [...earlier.warnings, ...fitWarnings([move], [], cluster), ...review.warnings],
      confirmations: [
        typedName(
          claim,
          abandonLastCopy
            ? "The replica starts empty, and will never use the last copy of its data again."
            : "The replica will never use its old data again.",
        ),
        ...review.confirmations,
      ],
      choices: [...(mayStartEmpty ? [startEmpty] : []), ...rebuildChoices([move], options)],
    };
  },
});
