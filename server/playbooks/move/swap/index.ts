import type { Inventory } from "@/server/inventory/inventory";
import type { JsonObject } from "@/server/model/json";
import type { Claim, PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Blocker, Check } from "@/server/model/plan";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import { storable } from "../../check";
import { unfinishedSwapOf } from "../../parts/unfinished-swap";
import type { StepDraft } from "../../playbook";
import { trialStep } from "../../repairs/replacement";
import { setPolicy, type Swap } from "./marks";
import { byName, createAgainStep, settleStep } from "./new-claim";
import { newPvIsReserved, prepareSteps } from "./new-pv";
import { obstaclesToReplacing } from "./obstacles";
import { claimIsReplaceable, deleteOldClaimStep } from "./old-claim";
import { binStep } from "./old-pv";
import { livingOwners, manifestOf, protectionOf, successorOf } from "./successor";

export interface SwapItem {
  claim: Claim;
  /** The PV that it has now. */
  pv: PersistentVolume;
  /** The claim that holds the new volume until then. */
  temporary: Ref;
  /** What the claim is to ask for: the temporary claim's `spec` will do. */
  spec: Claim["spec"] | JsonObject;
  /** Unique to this claim and this plan. */
  token: string;
  /** What must hold of this claim alone, until it is deleted. */
  guards?: readonly Check[];
}

export interface Swaps {
  /** Dry runs, for before anything is stopped. */
  trials: StepDraft[];
  /** For once the copies are verified and the helpers are gone. They have undos. */
  prepare: StepDraft[];
  /** One group. The workload may start after it. */
  swap: StepDraft[];
  blockers: Blocker[];
  warnings: string[];
}

type Pair = Pick<SwapItem, "claim" | "pv" | "spec">;

export function trialsFor({ claim, pv, spec }: Pair, inventory: Inventory): StepDraft[] {
  const { storageClassName, volumeAttributesClassName } = spec as Claim["spec"];
  const successor = successorOf(claim, storable(spec) as JsonObject, { storageClassName, volumeAttributesClassName });
  const manifest = manifestOf({ claim: successor, owners: livingOwners(claim.owners, claim, inventory) });
  const target = byName(claim);
  const create = trialStep({ title: "", reason: "", target, act: { type: "create", target, manifest } });
  const probe = { op: "set" as const, path: ["metadata", "annotations", "unberth.io/dry-run"], value: "true" };
  return [
    ...create.map((step) => ({ ...step, preconditions: [claimIsReplaceable({ target: claim })] })),
    {
      title: `Check that ${describeRef(pv)} may be set to Retain`,
      reason: "A dry run. If a role or a policy refuses it, the run stops before anything has changed.",
      target: refOf(pv),
      act: { type: "patch", target: refOf(pv), expect: [], edits: [setPolicy("Retain"), probe], dryRun: true },
    },
  ];
}

export function swapBlockers({ claim, pv }: Omit<Pair, "spec">, inventory: Inventory): Blocker[] {
  const unfinished = unfinishedSwapOf(pv, inventory);
  if (unfinished) return [unfinished];
  return obstaclesToReplacing(claim, inventory).map((message) => ({ message }));
}

export function swapWarnings({ claim, pv }: Omit<Pair, "spec">, inventory: Inventory): string[] {
  const protection = protectionOf(claim, pv, inventory);
  return protection
    ? [
        `The volume of ${describeRef(claim)} ${protection}, so its new PV is set to Retain too, whatever its StorageClass says.`,
      ]
    : [];
}

/**
 * Every old PV is safe before the first claim goes, and every old claim has gone before the first comes back. So a pod
 * of the workload cannot start in between, on some old volumes and some new.
 */
export function swapSteps(
  swaps: readonly Swap[],
  stillStopped: readonly Check[],
  group: string,
  guardsOf: (swap: Swap) => readonly Check[] = () => [],
): StepDraft[] {
  const ready = (swap: Swap): Check[] => [
    newPvIsReserved(swap),
    claimIsReplaceable({ target: swap.claim }),
    ...guardsOf(swap),
  ];
  return [
    ...swaps.map((swap, i) => binStep(swap, swaps.length - 1, [...(i === 0 ? stillStopped : []), ...ready(swap)])),
    ...swaps.map((swap) => deleteOldClaimStep(swap, [...stillStopped, ...guardsOf(swap)])),
    ...swaps.map(createAgainStep),
    ...swaps.map(settleStep),
  ].map((step) => ({ ...step, group }));
}

/** Puts each claim on the volume of its temporary claim, and its old PV in the recycle bin. */
export function swapFor(
  items: readonly SwapItem[],
  { stillStopped, group }: { stillStopped: readonly Check[]; group: string },
  inventory: Inventory,
): Swaps {
  const swapOf = ({ claim, pv, token }: SwapItem): Swap => ({ claim: refOf(claim), pv: refOf(pv), token });
  const guardsOf = ({ token }: Swap): readonly Check[] => items.find((item) => item.token === token)?.guards ?? [];
  const batch = items[0]?.token ?? "";
  return {
    trials: items.flatMap((item) => trialsFor(item, inventory)),
    prepare: items.flatMap((item) =>
      prepareSteps(swapOf(item), refOf(item.temporary), storable(item.spec) as JsonObject, batch),
    ),
    swap: swapSteps(items.map(swapOf), stillStopped, group, guardsOf),
    blockers: items.flatMap((item) => swapBlockers(item, inventory)),
    warnings: items.flatMap((item) => swapWarnings(item, inventory)),
  };
}
