import type { Inventory } from "@/server/inventory/inventory";
import type { JsonObject } from "@/server/model/json";
import { SELECTED_NODE } from "@/server/model/kubernetes/binding";
import { Claims } from "@/server/model/kubernetes/storage";
import { SCRATCH_LABEL } from "@/server/model/marks";
import type { Check } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { formatBytes } from "@/server/model/words";
import { storable } from "../../check";
import { placementOf } from "../../helpers/placement";
import { hasFields } from "../../parts/checks";
import type { StepDraft } from "../../playbook";
import { ONLY_A_NOTE } from "../../shell/command";
import type { Route } from "../copy/route";
import { stillMovable } from "../movable";
import type { Move } from "../move";
import { describeClass, writableModes } from "../planning/supply";
import { newVolumeIsInPlace, newVolumeIsOurs, nodeTakesPods, spareIsFree, temporaryClaimBinds } from "./checks";
import { discardUndo } from "./discard";
import { emptyingUndos } from "./emptying-undos";
import { notesNewVolume } from "./record";

const PROVISION_SECONDS = 600;

/** Naming the node, as the scheduler would, has a volume made there, and keeps the claim off any Available PV. */
const selectedNodeOf = ({ spare, node }: Move): string | undefined => (spare ? undefined : node?.name);

/** It has none of the claim's labels and annotations, so that no controller takes it for one of its own. */
function manifestOf(move: Move): JsonObject {
  const { claim, temporary, token, spec, spare } = move;
  const node = selectedNodeOf(move);
  return storable({
    apiVersion: "v1",
    kind: Claims.kind,
    metadata: {
      name: temporary.name,
      namespace: temporary.namespace,
      labels: { [SCRATCH_LABEL]: token },
      annotations: node && { [SELECTED_NODE]: node },
    },
    spec: { ...spec, accessModes: writableModes(claim), volumeName: spare?.name },
  }) as unknown as JsonObject;
}

function startingChecks(move: Move, inventory: Inventory): Check[] {
  const {
    spare,
    supply: { storageClass },
    node,
    placement,
  } = move;
  return [
    stillMovable(move, inventory),
    ...(spare ? [spareIsFree({ target: spare })] : []),
    ...(storageClass ? [hasFields({ target: storageClass, expect: [] })] : []),
    ...(node ? [nodeTakesPods({ target: node, placement })] : []),
  ];
}

export function claimTrialStep(move: Move, inventory: Inventory): StepDraft {
  const { claim, temporary: target } = move;
  return {
    title: `Check that a second PVC for ${claim.name} would be accepted`,
    reason: "A dry run. If a quota, a LimitRange or a policy refuses it, nothing has changed.",
    target,
    preconditions: startingChecks(move, inventory),
    act: { type: "create", target, manifest: manifestOf(move), dryRun: true },
  };
}

export function newVolumeSteps(move: Move, route: Route, inventory: Inventory): StepDraft[] {
  const { claim, temporary: target, spare, supply, bytes } = move;
  const manifest = manifestOf(move);
  return [
    {
      title: spare
        ? `Take PV ${spare.name} for ${describeRef(claim)}`
        : `Make the new volume for ${describeRef(claim)}`,
      reason: `A temporary PVC, ${target.name}, asks for ${formatBytes(bytes)} of ${describeClass(supply.name)}.`,
      target,
      preconditions: startingChecks(move, inventory),
      act: { type: "create", target, manifest },
      done: [temporaryClaimBinds({ target, node: selectedNodeOf(move) })],
      waitsFor: "the new volume",
      deadlineSeconds: PROVISION_SECONDS,
      undo: [...(spare ? emptyingUndos(move, manifest, route.cleaner, inventory) : []), discardUndo(move)],
      unbroken: true,
    },
    {
      title: "Check the new PV",
      reason: "It must be where the workload can use it, and not be the old storage under another name.",
      target,
      select: notesNewVolume({ ...move, helper: placementOf(route.both, inventory) }),
      done: [newVolumeIsOurs(move), newVolumeIsInPlace(move)],
      waitsFor: "the new PV to be read",
      deadlineSeconds: 60,
      command: ONLY_A_NOTE,
    },
  ];
}
