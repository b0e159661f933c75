import { freedBy } from "@/server/inventory/cost";
import type { Inventory } from "@/server/inventory/inventory";
import { isActive } from "@/server/model/kubernetes/workloads";
import { uniqueBy } from "@/server/model/lists";
import type { Confirmation, PlanTable } from "@/server/model/plan";
import { describeRef, qualifiedName } from "@/server/model/ref";
import { chainOf } from "@/server/model/volume";
import { count, formatBytes, listOf } from "@/server/model/words";
import type { PlanDraft } from "../../playbook";
import { isSibling, type Move } from "./move";
import type { OldVolumePlan } from "./old-volumes";
import type { Rebuild } from "./rebuild";

const RESULTS: Record<OldVolumePlan["result"], string> = {
  destroyed: "destroyed",
  kept: "kept",
  dropped: "left on the node",
};

function redundancyConsent(move: Move, rebuilds: readonly Rebuild[]): Confirmation {
  const { workload, doubt } = move.set;
  const siblings = rebuilds.filter((each) => isSibling(move, each.move));
  const next = siblings.some(({ word }) => word.length > 0)
    ? "so the run asks you to confirm after each."
    : "yet the next is taken as soon as the last is Ready. That can lose more than the set survives, unless you choose to confirm each rebuild.";
  const caution =
    siblings.length > 1
      ? ` ${siblings.length} of its replicas are moved. Ready does not prove that one has rebuilt its data, ${next}`
      : "";
  return {
    id: `redundant-${workload.namespace}-${workload.name}`,
    prompt: `${doubt}${caution} Confirm that the other replicas of ${describeRef(workload)} hold this data.`,
    expected: "the others hold this data",
  };
}

function consentsFor(rebuilds: readonly Rebuild[]): Confirmation[] {
  const moves = rebuilds.map(({ move }) => move);
  const running = moves.flatMap(({ pods, deadHosts }) =>
    pods.filter((pod) => isActive(pod) && !deadHosts.includes(pod.spec.nodeName ?? "")),
  );
  const stop = {
    id: "stop-pods",
    prompt: `This stops ${count(running.length, "running pod")}: ${listOf(running.map(qualifiedName), 8)}.`,
    expected: `stop ${count(running.length, "pod")}`,
  };
  const unproven = moves.filter(
    (move) => move.set.doubt && move.set.size > 1 && moves.find((other) => isSibling(move, other)) === move,
  );
  return [
    ...(running.length > 0 ? [stop] : []),
    ...unproven.map((move) => redundancyConsent(move, rebuilds)),
    ...uniqueBy(
      rebuilds.flatMap(({ confirmations }) => confirmations),
      ({ id }) => id,
    ),
  ];
}

function fatesOf(disposals: readonly OldVolumePlan[]): string {
  const parts = Object.entries(RESULTS).flatMap(([result, words]) => {
    const sizes = disposals.flatMap((each) => (each.result === result ? (each.volume.bytes ?? 0) : []));
    return sizes.length > 0 ? `${sizes.length} ${words} (${formatBytes(sizes.reduce((a, b) => a + b))})` : [];
  });
  return parts.join(", ");
}

function tableOf(rebuilds: readonly Rebuild[]): PlanTable {
  return {
    title: "Replicas, in the order that they are rebuilt",
    columns: ["Replica", "Workload", "Node", "Copies", "Old volumes"],
    rows: rebuilds.map(({ move: { key, set, home, homeState }, disposals, blockers }) => ({
      cells: [
        key,
        `${set.workload.kind} ${set.workload.name}`,
        homeState === "up" ? (home?.name ?? "") : [home?.name, homeState].filter(Boolean).join(", "),
        `${set.size}, ${set.doubt ? "as you confirm" : "each complete"}`,
        fatesOf(disposals),
      ],
      tone: blockers.length > 0 ? "danger" : set.doubt ? "warning" : "good",
    })),
  };
}

type Review = Required<Pick<PlanDraft, "blockers" | "warnings" | "confirmations" | "tables" | "locks" | "frees">>;

/** What a person reads and agrees to, for any list of rebuilds. */
export function reviewOf(rebuilds: readonly Rebuild[], inventory: Inventory): Review {
  const freed = rebuilds
    .flatMap(({ disposals }) => disposals)
    .flatMap(({ result, volume }) => (result === "destroyed" ? volume : []));
  return {
    blockers: rebuilds.flatMap(({ blockers }) => blockers),
    warnings: rebuilds.flatMap(({ warnings }) => warnings),
    confirmations: consentsFor(rebuilds),
    tables: rebuilds.length > 0 ? [tableOf(rebuilds)] : [],
    // The workload is locked too, so that two runs cannot each take one of its replicas.
    locks: rebuilds.flatMap(({ move }) => [move.set.workload, ...move.volumes.flatMap(chainOf)]),
    frees: freedBy(freed, inventory).map((storage) => ({ ...storage, savesNothing: true })),
  };
}
