import { z } from "zod";
import { volumeOfDisk } from "@/server/inventory/chains/disk";
import { freedBy } from "@/server/inventory/cost";
import { ownershipOf } from "@/server/inventory/disks/ownership";
import { Fault } from "@/server/model/fault";
import { CLUSTER_NAMESPACE, Namespaces } from "@/server/model/kubernetes/cluster";
import { sumOfBytes } from "@/server/model/lists";
import type { Check } from "@/server/model/plan";
import { refOf } from "@/server/model/ref";
import { chainOf } from "@/server/model/volume";
import { count, formatBytes } from "@/server/model/words";
import { deleteOptions } from "../../core/deleter";
import { TYPED_NAME } from "../../parts/confirmations";
import { givenUpEarlier, restOf } from "../../parts/rest-of";
import { safetyCopyChoice, whyNoCopies } from "../../parts/safety-copy";
import { commonOptions, definePlaybook, targetOf } from "../../playbook";
import { comment } from "../../shell/command";
import { copiedDisks } from "../copy-cautions";
import { diskDeletion, OWNER_CONSENT, ownerConsent, ownerIsStill } from "../delete-disk";
import { blockersFor } from "./blockers";
import { keeperConsent, podConsent, undoOf, warningsFor } from "./cautions";
import { hasOnlyPvs } from "./checks";
import { clusterStorageOf } from "./cluster-storage";
import { drainSteps, type Gate } from "./drain";
import { finishSteps } from "./finish";
import { forecastTable, keeperChoices } from "./forecast";
import { protectKeepers } from "./protect";
import { volumeOutcomeOf, isUnsafeKeeper, type VolumeOutcome } from "./volume-outcomes";

const options = commonOptions.extend({
  /** PV names, or disk ids for disks with no PV. */
  keep: z.array(z.string()).default([]),
  giveUp: z.array(z.string()).default([]),
});

/** Namespace kube-system stands for the cluster, since its UID is the cluster's identity. */
export const teardownCluster = definePlaybook({
  id: "teardown-cluster",
  options,
  plan({ target, options: { safetyCopy, ...asked }, planId, stopped }, inventory) {
    const rest = restOf(stopped, ({ act }) => act?.type === "manual", "The cluster is gone.");
    if (rest) return rest;
    if (target.name !== CLUSTER_NAMESPACE)
      throw new Fault("bad-input", "This playbook takes a cluster's Namespace kube-system.");
    const identity = refOf(targetOf(inventory, target, Namespaces));
    const { source } = identity;
    const givenUp = givenUpEarlier(stopped, inventory);
    const picks = { ...asked, giveUp: [...asked.giveUp, ...givenUp.names] };
    const cluster = inventory.at(source);
    const clusterStorage = clusterStorageOf(cluster, inventory);
    const outcomes = clusterStorage.volumes
      .map((volume) => volumeOutcomeOf(volume, picks, cluster, clusterStorage, inventory))
      .sort((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }));
    const keepers = outcomes.filter(({ keep }) => keep);
    const doomed = outcomes.flatMap(({ keep, volume }) => (keep ? [] : volume));
    const unsafe = keepers.filter(isUnsafeKeeper).length;
    const copying = { wanted: safetyCopy, planId, stopped };

    const protection = protectKeepers(keepers, source, inventory.registry);
    const only = (left: readonly VolumeOutcome[]): Check =>
      hasOnlyPvs({ source, uids: left.flatMap(({ volume }) => volume.pv?.uid ?? []) });
    const gate: Gate = (title, reason, checks) => ({
      title,
      reason,
      target: identity,
      preconditions: [...protection.checks, ...checks],
      command: comment(title),
    });
    const leaks = doomed.flatMap(({ pv, disks: [disk] }) =>
      disk && !pv ? { disk, owner: ownershipOf(disk, inventory) } : [],
    );
    const leakSteps = leaks.flatMap(
      ({ disk, owner: { name } }) =>
        diskDeletion(
          disk,
          { target: disk, options: deleteOptions.parse({ safetyCopy }), planId, stopped },
          [ownerIsStill({ target: disk, name })],
          inventory,
        ).steps,
    );
    const owners = [
      ...new Map(
        leaks.flatMap(({ owner }) => ownerConsent(owner)).map((consent) => [consent.expected, consent]),
      ).values(),
    ];
    const bytes = sumOfBytes(doomed);
    const roots = clusterStorage.roots.map((disk) => volumeOfDisk(disk, inventory));
    const emptying = [...drainSteps(outcomes, copying, gate, inventory), ...leakSteps];
    const guards = clusterStorage.cascades.map((cascade) => cascade.guard(outcomes, copiedDisks(emptying, inventory)));
    const guardChecks = guards.flatMap(({ checks }) => checks);
    const noCopies = whyNoCopies([...clusterStorage.volumes, ...clusterStorage.machines], inventory);

    return {
      title: `Tear down cluster ${source}`,
      summary: `Protects ${count(keepers.length - unsafe, "kept volume")} and deletes ${count(doomed.length, "volume")} (${formatBytes(bytes)}) while the CSI driver is up. You then delete the cluster${roots.length > 0 ? `, and the run deletes the root disks that it leaves (${formatBytes(sumOfBytes(roots))})` : ""}.${unsafe > 0 ? ` It cannot protect ${count(unsafe, "kept volume")}, whose storage may be deleted with the cluster.` : ""}`,
      undo: undoOf(outcomes, clusterStorage, { wanted: safetyCopy, noCopies }, inventory),
      steps: [
        ...protection.steps,
        gate(
          "Check that every kept volume is protected",
          "Nothing is deleted until all kept volumes are safe, and the cluster has no volume that this plan does not list.",
          [only(outcomes), ...guardChecks],
        ),
        ...emptying,
        gate(
          "Check that only the kept volumes are left",
          "Once the cluster is gone, no driver is left to delete a disk.",
          [only(keepers), ...guardChecks],
        ),
        ...finishSteps(identity, clusterStorage, keepers, copying, inventory),
      ],
      blockers: [...blockersFor(outcomes, picks.keep), ...guards.flatMap(({ blockers }) => blockers)],
      warnings: [
        ...givenUp.warnings,
        ...clusterStorage.cascades.flatMap(({ losses }) => losses),
        ...guards.flatMap(({ warnings }) => warnings),
        ...warningsFor(outcomes, inventory),
        `When the run has ended, take ${source} out of the config or kubeconfig.`,
      ],
      confirmations: [
        {
          id: TYPED_NAME,
          prompt: `Type the cluster's name. The data of ${count(doomed.length, "volume")} and of its root disks will be destroyed.`,
          expected: source,
        },
        ...podConsent(outcomes),
        ...keeperConsent(outcomes),
        ...guards.flatMap(({ confirmations }) => confirmations),
        ...owners.map((consent, i) => ({ ...consent, id: i === 0 ? OWNER_CONSENT : `${OWNER_CONSENT}-${i + 1}` })),
      ],
      choices: [...keeperChoices(outcomes), ...(noCopies ? [] : [safetyCopyChoice(safetyCopy, inventory)])],
      tables: [forecastTable(outcomes, clusterStorage.roots, cluster, inventory)],
      locks: clusterStorage.volumes.flatMap(chainOf),
      frees: freedBy([...doomed, ...roots], inventory),
    };
  },
});
