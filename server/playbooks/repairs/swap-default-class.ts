import { z } from "zod";
import type { Edit } from "@/server/model/act";
import { sameJson, type JsonObject } from "@/server/model/json";
import {
  DEFAULT_CLASS_ANNOTATIONS,
  isDefaultClass,
  StorageClasses,
  type StorageClass,
} from "@/server/model/kubernetes/storage";
import { refOf, type Ref } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { strings } from "../arguments";
import { defineCheck, met, pending, storable } from "../check";
import { hasFields } from "../parts/checks";
import { nameIsFree } from "../parts/saved-claim";
import { patchStep } from "../parts/steps";
import { commonOptions, definePlaybook, targetOf, type StepDraft } from "../playbook";
import { policyChoice, policyOption } from "./set-reclaim-policy";

const options = commonOptions.extend({ policy: policyOption.optional(), name: z.string().trim().default("") });

const CLASS_NAME = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/;
const [DEFAULT_MARK] = DEFAULT_CLASS_ANNOTATIONS;
const group = "swap";

export const defaultsAre = defineCheck({
  type: "default-classes",
  args: z.object({ source: z.string(), names: strings }),
  text: ({ names }) =>
    names.length > 0
      ? `The default StorageClass is ${listOf(names)}, and no other.`
      : "There is no default StorageClass.",
  judge({ source, names }, inventory) {
    const now = inventory
      .at(source)
      .list(StorageClasses)
      .filter(isDefaultClass)
      .map(({ name }) => name);
    return sameJson(now.toSorted(), names.toSorted())
      ? met()
      : pending(`The default is now ${listOf(now) || "not set"}.`);
  },
});

/** All that a class says but for its policy. */
function substanceOf({
  provisioner,
  parameters,
  volumeBindingMode,
  allowVolumeExpansion,
  mountOptions,
  allowedTopologies,
}: StorageClass): JsonObject {
  return storable({
    provisioner,
    parameters,
    volumeBindingMode,
    allowVolumeExpansion,
    mountOptions,
    allowedTopologies,
  }) as JsonObject;
}

function policyOf({ reclaimPolicy }: StorageClass): string {
  return reclaimPolicy ?? "Delete";
}

function markStep(storageClass: StorageClass, isDefault: boolean, reason: string): StepDraft {
  const marks = isDefault
    ? [DEFAULT_MARK]
    : DEFAULT_CLASS_ANNOTATIONS.filter((key) => storageClass.annotations[key] === "true");
  const edits = marks.map((key): Edit => ({
    op: "set",
    path: ["metadata", "annotations", key],
    value: String(isDefault),
  }));
  return patchStep(storageClass, {
    title: isDefault ? `Make ${storageClass.name} the default` : `Stop ${storageClass.name} being the default`,
    reason,
    edits,
    group,
  });
}

function createStep(model: StorageClass, target: Ref, reclaimPolicy: string): StepDraft {
  const metadata = { name: target.name, annotations: { [DEFAULT_MARK]: "true" } };
  return {
    title: `Create StorageClass ${target.name} as a default`,
    reason: "A StorageClass's policy cannot be changed, so this is a copy with the other policy.",
    target,
    group,
    preconditions: [nameIsFree({ target })],
    act: {
      type: "create",
      target,
      manifest: {
        apiVersion: "storage.k8s.io/v1",
        kind: StorageClasses.kind,
        metadata,
        ...substanceOf(model),
        reclaimPolicy,
      },
    },
    done: [hasFields({ target, expect: [{ path: ["reclaimPolicy"], value: reclaimPolicy }] })],
  };
}

export const swapDefaultClass = definePlaybook({
  id: "swap-default-class",
  options,
  plan({ target, options: chosen }, inventory) {
    const model = targetOf(inventory, target, StorageClasses);
    const { source } = model;
    const all = inventory.at(source).list(StorageClasses);
    const policy = chosen.policy ?? (policyOf(model) === "Retain" ? "Delete" : "Retain");
    const suits = (other: StorageClass): boolean =>
      policyOf(other) === policy && sameJson(substanceOf(other), substanceOf(model));
    const name =
      chosen.name ||
      ([model, ...all].find(suits)?.name ?? `${model.name.replace(/-(retain|delete)$/, "")}-${policy.toLowerCase()}`);
    const existing = all.find((other) => other.name === name);
    const defaults = all.filter(isDefaultClass);
    const outgoing = defaults.filter((other) => other !== existing);

    const reason = "The new default comes first, so that no PVC is ever made with no StorageClass.";
    const promote = existing
      ? isDefaultClass(existing)
        ? []
        : [markStep(existing, true, reason)]
      : [createStep(model, refOf({ ...model, name, uid: undefined }), policy)];
    const steps = [
      ...promote,
      ...outgoing.map((other) =>
        markStep(other, false, "The StorageClass itself stays, for the PVCs and manifests that name it."),
      ),
    ];
    const [first, last] = [steps[0], steps.at(-1)];
    if (first)
      first.preconditions = [
        ...(first.preconditions ?? []),
        defaultsAre({ source, names: defaults.map((other) => other.name) }),
      ];
    if (last) last.done = [...(last.done ?? []), defaultsAre({ source, names: [name] })];
    const problems = [
      !CLASS_NAME.test(name) &&
        `"${name}" cannot be a StorageClass's name. Use lower-case letters, digits, dashes and dots.`,
      existing &&
        !suits(existing) &&
        `StorageClass ${name} exists, and is not a copy of ${model.name} with the policy ${policy}. Choose another name.`,
      steps.length === 0 && `${name} is the only default already.`,
    ];
    const managed = outgoing.filter(
      ({ labels }) =>
        labels["addonmanager.kubernetes.io/mode"] === "Reconcile" || "app.kubernetes.io/managed-by" in labels,
    );
    return {
      title: `Make ${name} the default StorageClass`,
      summary: `New PVCs that name no StorageClass get the policy ${policy}, and are otherwise like those of ${model.name}. Existing volumes are not changed.`,
      undo: { possible: true, text: "No StorageClass is deleted, so the default can be swapped back." },
      steps,
      blockers: problems.flatMap((message) => (message ? { message } : [])),
      warnings: managed.map(
        (other) => `Something else manages ${other.name}, and may make it a default again. Change it there too.`,
      ),
      choices: [
        policyChoice(policy),
        {
          type: "text",
          option: "name",
          label: "Name of the new default",
          help: `Leave it empty for ${chosen.name ? "a name like the old one" : name}.`,
          value: chosen.name,
        },
      ],
      followUps: [
        {
          playbook: "set-reclaim-policy",
          target: refOf(model),
          title: `Set the existing PVs of ${model.name} to ${policy}`,
          options: { policy },
        },
      ],
    };
  },
});
