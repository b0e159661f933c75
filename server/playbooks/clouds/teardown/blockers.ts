import type { Blocker } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import type { VolumeOutcome } from "./volume-outcomes";

function unknownKeepers(outcomes: readonly VolumeOutcome[], picked: readonly string[]): Blocker[] {
  const keys = new Set(outcomes.map(({ key }) => key));
  const unknown = picked.filter((key) => !keys.has(key));
  return unknown.length > 0
    ? [{ message: `${listOf(unknown)} is to be kept, but the cluster has no such PV or disk.` }]
    : [];
}

function beingDeleted({ volume: { pv } }: VolumeOutcome): Blocker[] {
  if (pv?.deletedAt == null) return [];
  return [
    {
      message: `${capitalize(describeRef(pv))} is already being deleted, so its policy cannot be relied on. Finish that delete or rescue it first.`,
      remedy: { playbook: "unblock-delete", target: refOf(pv), title: "Unblock the delete" },
    },
  ];
}

export function blockersFor(outcomes: readonly VolumeOutcome[], picked: readonly string[]): Blocker[] {
  return [...unknownKeepers(outcomes, picked), ...outcomes.flatMap(beingDeleted)];
}
