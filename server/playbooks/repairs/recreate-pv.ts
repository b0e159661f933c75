import { z } from "zod";
import { successorOf } from "@/server/inventory/leaked-pvs";
import type { JsonObject } from "@/server/model/json";
import { PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { KEEP_ANNOTATION } from "@/server/model/marks";
import type { Blocker } from "@/server/model/plan";
import { describeRef, type Ref } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { storable } from "../check";
import { hasFields } from "../parts/checks";
import { nameIsFree } from "../parts/saved-claim";
import { policyIs } from "../parts/steps";
import { commonOptions, definePlaybook } from "../playbook";
import { forgetStep, leakOf } from "./leaked-pv";

const PV_NAME = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/;
const KEPT_BECAUSE = "It was made again after its PV was deleted. Check that nothing else uses the disk.";

/**
 * The old claimRef stays, so that no claim binds by surprise. Without a UID it would let any claim of that name in, and
 * a PV that had no claim would go to any claim at all, so those get one that matches nothing.
 */
function manifestOf(
  { uid, labels, annotations, spec }: PersistentVolume,
  name: string,
  marks: Record<string, string>,
): JsonObject {
  const { namespace = "default", name: claim = name, uid: claimUid = uid } = spec.claimRef ?? {};
  const claimRef = { apiVersion: "v1", kind: "PersistentVolumeClaim", namespace, name: claim, uid: claimUid };
  // Our other marks tell of runs and quarantines that ended with the old PV.
  const theirs = Object.entries(annotations).filter(([key]) => !key.startsWith("unberth.io/"));
  const kept = {
    ...Object.fromEntries(theirs),
    ...marks,
    [KEEP_ANNOTATION]: annotations[KEEP_ANNOTATION] ?? KEPT_BECAUSE,
  };
  return storable({
    apiVersion: "v1",
    kind: PersistentVolumes.kind,
    metadata: { name, labels, annotations: kept },
    spec: { ...spec, claimRef, persistentVolumeReclaimPolicy: "Retain" },
  }) as unknown as JsonObject;
}

export const recreatePv = definePlaybook({
  id: "recreate-pv",
  options: commonOptions.extend({ name: z.string().trim().default("") }),
  plan({ target: deleted, options }, inventory) {
    const leak = leakOf(deleted, inventory);
    const { pv, leftOut, handle, owner } = leak;
    // What was remembered of its owner went with the old PV.
    const { annotation } = inventory.settings.owners;
    const marks = owner !== null && annotation !== null ? { [annotation]: owner } : {};
    const name = options.name || pv.name;
    const target: Ref = { source: pv.source, kind: PersistentVolumes.kind, name };
    const successor = successorOf(pv, inventory);
    const obstacles = [
      !PV_NAME.test(name) && "A PV's name has lower-case letters, digits, hyphens and dots.",
      successor
        ? `There is no need: ${describeRef(successor)} in ${successor.source} uses this disk now.`
        : PV_NAME.test(name) && inventory.resolve(target) && `Another PV is called ${name} now. Choose another name.`,
      leftOut.length > 0 &&
        `Unberth did not keep ${listOf(leftOut)}, which looked like a secret. Copy the manifest from the volume's page, fill that in, and apply it yourself.`,
    ];
    const blockers = obstacles.flatMap((message): Blocker[] => (message ? [{ message }] : []));
    return {
      title: `Re-create PV ${name}`,
      summary: `It points at ${handle ?? "the same disk"} again, and is Released, so no PVC binds to it until you rebind it.`,
      undo: { possible: true, text: "No data is touched. The PV is Retain, so deleting it again leaves the disk." },
      steps: [
        {
          title: `Create PV ${name} from its last manifest`,
          reason: "It carries a keep mark, so that it is not taken for an orphan before someone has checked the disk.",
          target,
          group: "recreate",
          preconditions: [nameIsFree({ target })],
          act: { type: "create", target, manifest: manifestOf(pv, name, marks) },
          done: [hasFields({ target, expect: [policyIs("Retain")] })],
          waitsFor: "the PV to be there",
        },
        forgetStep(leak, { title: "Close the finding", reason: "The disk has a PV again.", group: "recreate" }),
      ],
      blockers,
      warnings: [
        "Unberth cannot see this disk. People also delete a retained PV to move its disk to another cluster, so check that nothing else uses it before you mount or delete it.",
      ],
      choices: [{ type: "text", option: "name", label: "Name of the PV", value: name }],
      followUps: [{ playbook: "rebind-volume", target, title: "Give it a PVC" }],
    };
  },
});
