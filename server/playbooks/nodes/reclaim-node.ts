import { z } from "zod";
import { statefulAppsIn } from "@/server/holders/stateful-set-replicas";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { isNodeDown, localPvsOn } from "@/server/inventory/nodes";
import { Nodes, type Node } from "@/server/model/kubernetes/cluster";
import { uniqueBy } from "@/server/model/lists";
import type { Check, Choice } from "@/server/model/plan";
import { refOf } from "@/server/model/ref";
import { count, listOf } from "@/server/model/words";
import { hasFields } from "../parts/checks";
import { typedName } from "../parts/confirmations";
import { givenUpEarlier } from "../parts/rest-of";
import { definePlaybook, targetOf, type StepDraft } from "../playbook";
import { kubectlFor } from "../shell/kubectl";
import { CORDONED, cordonSteps, uncordonStep } from "./cordon";
import { hasNoNewClaims } from "./reclaim/checks";
import { fitWarnings } from "./reclaim/fit";
import { drivesOf, hasNoNewVolumes, type LocalDrives } from "./reclaim/leftovers";
import { isTakenOnTrust, nodeReplicasOf, type NodeReplicas } from "./reclaim/move";
import { rebuildChoices, rebuildOptions } from "./reclaim/options";
import { movingTogether } from "./reclaim/move-off";
import { rebuildOf, type Rebuild } from "./reclaim/rebuild";
import { restOfRebuild } from "./reclaim/rest";
import { reviewOf } from "./reclaim/review";
import { inPlaceBlockers, needsLeaving, whatStays } from "./reclaim/what-stays";

const options = rebuildOptions.extend({
  /** The names of the nodes to reclaim after the target, in order. */
  queue: z.array(z.string()).max(200).default([]),
  inPlace: z.boolean().default(false),
  /** What to leave where it is: replicas and claims as `namespace/name`, PVs by name, backend objects as `Kind/name`. */
  leave: z.array(z.string()).default([]),
  /** Wait for a person's word after each replica whose operator does not prove the rebuild. */
  confirmRebuilds: z.boolean().default(false),
});

type Options = z.output<typeof options>;
type NodeTurn = LocalDrives & { site: NodeReplicas; rebuilds: Rebuild[] };

function guardsOf({ node, claimUids }: NodeReplicas): Check[] {
  return [hasFields({ target: node, expect: [CORDONED] }), hasNoNewClaims({ node, known: claimUids })];
}

function disposalSteps({ disposals }: Rebuild): StepDraft[] {
  return disposals.flatMap(({ steps }) => steps);
}

function elsewhereSteps({ rebuilds }: NodeTurn): StepDraft[] {
  return rebuilds.flatMap((rebuild) => [
    rebuild.gate,
    ...rebuild.removal,
    rebuild.recovery,
    ...rebuild.word,
    ...disposalSteps(rebuild),
  ]);
}

function maintenanceStep({ site, leftovers, known }: NodeTurn): StepDraft {
  const target = refOf(site.node);
  const names = leftovers.map(({ name }) => name);
  const work =
    names.length > 0
      ? `. Its drives still hold ${listOf(names, names.length)}. Wiping or repartitioning a drive destroys what is on it.`
      : ", such as repartitioning its drives.";
  const instructions = `Do the maintenance on node ${target.name} now${work} Say so here when it can take volumes again.`;
  return {
    title: `Do the maintenance on node ${target.name}`,
    reason:
      names.length > 0
        ? `Its drives still hold ${count(names.length, "volume")}. The cordon keeps new ones off.`
        : "The old volumes are gone, and the cordon keeps new ones off.",
    target,
    preconditions: [...guardsOf(site), hasNoNewVolumes({ node: target, known })],
    act: { type: "manual", target, instructions },
    waitsFor: "a person to say that the maintenance is done",
  };
}

function inPlaceSteps(turn: NodeTurn, { healthMinutes }: Options, inventory: Inventory): StepDraft[] {
  const { site, rebuilds, known } = turn;
  // Asked before any replica goes down too, since stopping only at the pause would leave it down.
  const asPlanned = hasNoNewVolumes({ node: site.node, known });
  return [
    ...rebuilds.flatMap(({ gate, removal }) => [{ ...gate, preconditions: [asPlanned] }, ...removal]),
    ...rebuilds.flatMap(disposalSteps),
    maintenanceStep(turn),
    uncordonStep(site.node, kubectlFor(inventory, site.node.source), Math.ceil(healthMinutes * 60)),
    ...rebuilds.map(({ recovery }) => recovery),
    ...rebuilds.flatMap(({ word }) => word),
  ];
}

/** Every node is cordoned before any replica moves, so that no replacement is scheduled on one that is still to come. */
function withCordons(steps: StepDraft[], turns: readonly NodeTurn[]): StepDraft[] {
  const reason =
    turns.length > 1
      ? "All the queued nodes are cordoned first, so that no replacement is scheduled on one."
      : "The replacements must not be scheduled on it.";
  const checkFirst = turns[0]?.rebuilds[0] ? 1 : 0;
  return steps.toSpliced(checkFirst, 0, ...turns.flatMap(({ site }) => cordonSteps(site.node, reason)));
}

function choicesFor(first: Node, turns: readonly NodeTurn[], chosen: Options, cluster: Scope): Choice[] {
  const { queue, inPlace, leave, confirmRebuilds } = chosen;
  const others = cluster.inventory.optional(() =>
    cluster.list(Nodes).flatMap((node) => {
      const bound = localPvsOn(cluster, node).filter(({ status }) => status.phase === "Bound").length;
      const offered = node.uid !== first.uid && (bound > 0 || queue.includes(node.name));
      return offered ? { value: node.name, label: `${node.name} (${count(bound, "local volume")})` } : [];
    }),
  );
  const leavable = turns.flatMap(({ site: { node, moves }, leftovers }) =>
    [...moves, ...leftovers.filter((each) => needsLeaving(each, inPlace) || leave.includes(each.key))].map(
      ({ key }) => ({ value: key, label: `${key} on ${node.name}` }),
    ),
  );
  const moves = turns.flatMap(({ site }) => site.moves);
  const apps = statefulAppsIn(cluster.inventory.registry).map(({ title }) => title);
  const confirm: Choice = {
    type: "toggle",
    option: "confirmRebuilds",
    label: "Ask me to confirm after each replica",
    help: `For ${listOf([...apps, "other StatefulSets"])}, whose pods can be Ready long before their data is rebuilt.`,
    value: confirmRebuilds,
    usual: false,
  };
  const choices: Choice[] = [
    {
      type: "many",
      option: "queue",
      label: "Then reclaim these nodes, in turn",
      value: queue,
      usual: [],
      values: others.toSorted((a, b) => a.value.localeCompare(b.value)),
    },
    {
      type: "toggle",
      option: "inPlace",
      label: "Rebuild in place",
      help: "For repartitioning, or when there is no other node: destroy the old volumes first, pause for the maintenance, then uncordon.",
      value: inPlace,
      usual: false,
    },
    {
      type: "many",
      option: "leave",
      label: "Leave these where they are",
      value: leave,
      usual: [],
      values: uniqueBy(leavable, ({ value }) => value),
    },
    ...(confirmRebuilds || moves.some((move) => isTakenOnTrust(move, moves)) ? [confirm] : []),
  ];
  return choices.filter((choice) => choice.type !== "many" || choice.values.length > 0);
}

function summaryOf(replicas: number, inPlace: boolean, destroys: boolean): string {
  if (replicas === 0) return "No replica has local storage there, so nothing is rebuilt.";
  const loss = destroys ? ` and destroys ${replicas === 1 ? "its" : "their"} local volumes` : "";
  return inPlace
    ? `Stops ${count(replicas, "replica")}${loss}, pauses for your maintenance, then lets the operators rebuild.`
    : `Rebuilds ${count(replicas, "replica")} on other nodes, one at a time. Each replica's pod is stopped, and its replacement starts empty, to be rebuilt from the other replicas. Each old volume is kept until its replacement is healthy.`;
}

export const reclaimNode = definePlaybook({
  id: "reclaim-node",
  options,
  plan({ target, options: asked, planId, stopped }, inventory) {
    const rest = restOfRebuild(stopped);
    if (rest) return rest;
    const earlier = givenUpEarlier(stopped, inventory);
    const options = { ...asked, giveUp: [...new Set([...asked.giveUp, ...earlier.names])] };
    const first = targetOf(inventory, target, Nodes);
    const cluster = inventory.at(first);
    const queued = [...new Set(options.queue)]
      .filter((name) => name !== first.name)
      .map((name) => targetOf(inventory, { source: first.source, kind: Nodes.kind, name }, Nodes));
    // A replica on a down node is missing already, and must be back before a healthy one is taken.
    const nodes = [first, ...queued].toSorted((a, b) => Number(isNodeDown(b)) - Number(isNodeDown(a)));
    const found = nodes.map((node) => nodeReplicasOf(node, cluster));
    const seen = new Set<string>();
    const isNew = (uid = ""): boolean => !seen.has(uid) && Boolean(seen.add(uid));
    const sites = found.map((site) => ({
      ...site,
      moves: site.moves.filter(({ key, replica }) => !options.leave.includes(key) && isNew(replica.claims[0]?.uid)),
    }));
    const all = sites.flatMap(({ moves }) => moves);
    const { inPlace, confirmRebuilds, leave } = options;
    const request = { all, options, planId, inPlace, confirmRebuilds, leave };
    const rebuilds = sites.map((site) =>
      site.moves.map((move) => rebuildOf(move, { ...request, guards: guardsOf(site) }, inventory)),
    );
    const disposals = rebuilds.flat().flatMap((rebuild) => rebuild.disposals);
    const turns = sites.map((site, i): NodeTurn => ({
      site,
      rebuilds: rebuilds[i] ?? [],
      ...drivesOf(found[i] ?? site, disposals, inPlace, cluster),
    }));

    const names = nodes.map(({ name }) => name);
    const review = reviewOf(rebuilds.flat(), inventory);
    const stays = whatStays(
      turns.map(({ site, leftovers }) => ({ node: site.node, leftovers })),
      options,
      cluster,
    );
    const widened = movingTogether([...stays.blockers, ...review.blockers], nodes, inventory);
    const replicas = `${count(all.length, "replica")} on ${listOf(names, 8)}`;
    const consequence = disposals.some(({ result }) => result !== "kept")
      ? `The local data of ${replicas} will be lost.`
      : `${replicas} will never use ${all.length === 1 ? "its" : "their"} local data again.`;
    const destroys = disposals.some(({ result }) => result === "destroyed");
    return {
      ...review,
      title: `Reclaim ${names.length > 1 ? "nodes" : "node"} ${listOf(names)}${options.inPlace ? " in place" : ""}`,
      summary: summaryOf(all.length, options.inPlace, destroys),
      undo:
        all.length === 0
          ? { possible: true, text: "Nothing is deleted. A node can be uncordoned again." }
          : {
              possible: false,
              text: "This cannot be undone. The other replicas are the copy that each one is rebuilt from.",
            },
      steps: withCordons(
        turns.flatMap((turn) => (options.inPlace ? inPlaceSteps(turn, options, inventory) : elsewhereSteps(turn))),
        turns,
      ),
      blockers: [
        ...[...review.blockers, ...stays.blockers].map(widened),
        ...(options.inPlace ? sites.flatMap(inPlaceBlockers) : []),
      ],
      warnings: [
        ...earlier.warnings,
        ...(options.inPlace ? [] : fitWarnings(all, names, cluster)),
        ...stays.warnings,
        ...review.warnings,
      ],
      confirmations: all.length > 0 ? [typedName(first, consequence), ...review.confirmations] : [],
      tables: [...review.tables, ...stays.tables],
      choices: [...choicesFor(first, turns, options, cluster), ...(all.length > 0 ? rebuildChoices(all, options) : [])],
      followUps: nodes.map((node) => ({
        playbook: "return-node",
        target: refOf(node),
        title: `Return ${node.name} to service`,
        options: { uncordon: true },
      })),
      locks: [...nodes, ...review.locks],
    };
  },
});
