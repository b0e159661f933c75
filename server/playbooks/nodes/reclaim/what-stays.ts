import { backendsIn } from "@/server/inventory/backends";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { attachmentsOn } from "@/server/inventory/nodes";
import type { Remedy } from "@/server/model/finding";
import type { Node } from "@/server/model/kubernetes/cluster";
import type { Blocker, PlanTable } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, formatBytes, listOf } from "@/server/model/words";
import type { Leftover } from "./leftovers";
import { isSibling, type NodeReplicas } from "./move";
import { moveOff } from "./move-off";

export interface NodeLeftovers {
  node: Node;
  leftovers: Leftover[];
}

interface Chosen {
  inPlace: boolean;
  leave: readonly string[];
}

/** Whether it takes the user's word to leave it: what may be wanted always does, and in place so does any data. */
export function needsLeaving({ why }: Leftover, inPlace: boolean): boolean {
  if (why === "only-copy" || why === "unproven") return true;
  return inPlace && why !== "scratch" && why !== "spare" && why !== "dropped";
}

function blockerFor({ name, text, why, volume, unwanted }: Leftover, node: Node, inventory: Inventory): Blocker {
  const blocker = (wayOut: string, remedy?: Remedy): Blocker => ({
    message: `${capitalize(name)} would stay on ${node.name}. ${text} ${wayOut}, or choose to leave it.`,
    remedy,
  });
  const deletion: Remedy = { playbook: "delete-orphan", target: refOf(volume.head), title: `Delete ${name}` };
  if (why === "kept") return blocker("Choose to destroy it too");
  if (unwanted) return blocker("Delete it first", deletion);
  const move = volume.claim && why !== "replicated" ? moveOff(node, [volume.claim], inventory) : undefined;
  return blocker(move ? "Move it to another node first" : "Move the data yourself", move);
}

function warningsAt({ node: { name }, leftovers }: NodeLeftovers, leave: readonly string[], cluster: Scope): string[] {
  const keysOf = (some: Leftover[]): string[] => [...new Set(some.map(({ key }) => key))];
  const unchosen = (...kinds: Leftover["why"][]): Leftover[] =>
    leftovers.filter(({ key, why }) => kinds.includes(why) && !leave.includes(key));
  const left = keysOf(leftovers.filter(({ key }) => leave.includes(key)));
  const [idle, scratch] = [keysOf(unchosen("idle")), keysOf(unchosen("scratch"))];
  const unclaimed = unchosen("unclaimed", "kept").map((each) => each.name);
  const attachments = cluster.inventory.optional(() => attachmentsOn(cluster, name));
  const drivers = [
    ...leftovers.flatMap(({ why, volume }) => (why === "replicated" ? volume.pv?.spec.csi?.driver : [])),
    ...attachments.map(({ spec }) => spec.attacher),
  ];
  const replicated = backendsIn(cluster.inventory.registry).flatMap(({ title, driver, replication }) =>
    replication && drivers.includes(driver)
      ? `${title} volumes are not reclaimed this way. ${replication.howToEvict(name)}`
      : [],
  );
  return [
    left.length > 0 &&
      `The data of ${listOf(left, 8)} stays on ${name}, as you chose. It is lost if the node's drives are wiped.`,
    unclaimed.length > 0 &&
      `The data of ${listOf(unclaimed, 8)} stays on ${name}. It is lost if the node's drives are wiped.`,
    idle.length > 0 && `Nothing wants ${listOf(idle, 8)}, which this plan leaves on ${name}.`,
    scratch.length > 0 &&
      `The ephemeral volumes on ${name} are deleted with their pods when it is drained: ${listOf(scratch)}.`,
    ...replicated,
  ].filter((warning) => warning !== false);
}

function tablesOf(all: readonly NodeLeftovers[], blocks: (leftover: Leftover) => boolean): PlanTable[] {
  const rows = all.flatMap(({ node, leftovers }): PlanTable["rows"] =>
    leftovers.map((each) => ({
      cells: [capitalize(each.name), node.name, each.volume.bytes ? formatBytes(each.volume.bytes) : "", each.text],
      tone: blocks(each) ? "danger" : "warning",
    })),
  );
  return rows.length > 0
    ? [{ title: "What stays on the drives", columns: ["Volume", "Node", "Size", "Why"], rows }]
    : [];
}

/** What a person reads and settles about the local data that a reclaim neither moves nor destroys. */
export function whatStays(
  all: readonly NodeLeftovers[],
  { inPlace, leave }: Chosen,
  cluster: Scope,
): { blockers: Blocker[]; warnings: string[]; tables: PlanTable[] } {
  const blocks = (leftover: Leftover): boolean => needsLeaving(leftover, inPlace) && !leave.includes(leftover.key);
  return {
    blockers: all.flatMap(({ node, leftovers }) =>
      leftovers.filter(blocks).map((each) => blockerFor(each, node, cluster.inventory)),
    ),
    warnings: all.flatMap((remains) => warningsAt(remains, leave, cluster)),
    tables: tablesOf(all, blocks),
  };
}

/** In place, all of a node's replicas are down together. */
export function inPlaceBlockers({ node, moves }: NodeReplicas): Blocker[] {
  return moves.flatMap((move) => {
    const together = moves.filter((other) => isSibling(move, other));
    if (together.length < 2 || together[0] !== move) return [];
    return {
      message: `${listOf(together.map(({ key }) => key))} are all on ${node.name}, so in place ${describeRef(move.set.workload)} would have more than one replica down.`,
    };
  });
}
