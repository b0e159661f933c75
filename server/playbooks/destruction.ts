import { contentOf } from "@/server/holders/snapshot-usage";
import { backendsIn } from "@/server/inventory/backends";
import { pvsOfDisk } from "@/server/inventory/disks/clusters";
import { defineIndex } from "@/server/inventory/fact-index";
import { generatorsIn } from "@/server/inventory/generated-volumes";
import type { Inventory } from "@/server/inventory/inventory";
import { boundClaim, boundPv } from "@/server/inventory/links";
import { PurgeOrders } from "@/server/inventory/quarantine";
import { perRegistry } from "@/server/inventory/registered";
import { hasUnseenPv, isOutOfSight } from "@/server/inventory/scope";
import type { Act, Edit, KubernetesAct } from "@/server/model/act";
import { Disks } from "@/server/model/cloud";
import { mayRemoveFinalizers } from "@/server/model/edits";
import { Namespaces } from "@/server/model/kubernetes/cluster";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { SnapshotContents, Snapshots } from "@/server/model/kubernetes/snapshots";
import {
  Attachments,
  Claims,
  PersistentVolumes,
  reclaimPolicyOf,
  type Claim,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import type { Step } from "@/server/model/plan";
import { kindId, type Ref } from "@/server/model/ref";
import { handlerOf } from "./act-handlers";
import { argumentsOf } from "./check";
import { actsIfLeft } from "./clouds/teardown/checks";
import { claimsGoingWith, isScratchOf } from "./parts/pod-effects";
import type { StepDraft } from "./playbook";

const POLICY_FIELDS = ["persistentVolumeReclaimPolicy", "deletionPolicy"];

/** Their data goes with them, whatever any policy says. */
const containersIn = perRegistry((registry) =>
  [
    Namespaces,
    ...backendsIn(registry).map(({ volumes }) => volumes),
    ...generatorsIn(registry).flatMap(({ kinds }) => kinds),
  ].map(({ id }) => id),
);

const claimsByOwner = defineIndex(Claims, ({ owners }) => owners.map(({ uid }) => uid));

function policySetBy(edits: readonly Edit[]): unknown {
  return edits.flatMap((edit) =>
    edit.op === "set" && POLICY_FIELDS.includes(edit.path.at(-1) ?? "") ? edit.value : [],
  )[0];
}

export function ordersPurge(act: Act | null | undefined): boolean {
  return act?.type === "remember" && act.topic === PurgeOrders.id && act.value !== null;
}

/** The cluster as one lane's earlier steps will have left it, and what an act destroys there. */
class Lane {
  private readonly policies = new Map<string | undefined, unknown>();
  private readonly deleted = new Set<string | undefined>();

  constructor(private readonly inventory: Inventory) {}

  /** Takes the act as done, and gives the objects whose data it destroys, or lets a controller destroy. */
  perform(act: Act): readonly Ref[] {
    const targetIf = (destroys: boolean): Ref[] => (destroys ? [act.target] : []);
    switch (act.type) {
      case "delete-disk":
      case "delete-copy":
        return [act.target];
      case "remember":
        return targetIf(ordersPurge(act));
      case "detach-disk": {
        const disk = this.inventory.resolve(act.target, Disks);
        return disk ? pvsOfDisk(disk, this.inventory).filter((pv) => this.awaitsReclaim(pv)) : [];
      }
      case "patch":
        return targetIf(!act.dryRun && this.patch(act));
      case "delete":
      case "evict":
        this.deleted.add(act.target.uid);
        return [act.target, ...this.claimsGoingWith(act)].filter((each) => this.takesData(each));
      case "create":
      case "run-helper":
      case "manual":
      case "copy-disk":
      case "mark-disk":
      case "restore-disk":
        return [];
      default:
        return targetIf(handlerOf(act, this.inventory.registry).destroysData);
    }
  }

  private patch({ target, edits, expect }: KubernetesAct & { type: "patch" }): boolean {
    const policy = policySetBy(edits);
    if (policy !== undefined) this.policies.set(target.uid, policy);
    if (mayRemoveFinalizers(edits)) return this.isGoing(this.find(target)) && this.takesData(target);
    if (policy === undefined || policy === "Retain") return false;
    if (kindId(target) === SnapshotContents.id) {
      const { name, namespace } = this.inventory.resolve(target, SnapshotContents)?.spec.volumeSnapshotRef ?? {};
      const snapshot = name ? this.inventory.at(target).get(Snapshots, name, namespace) : undefined;
      return !snapshot || this.isGoing(snapshot);
    }
    const pv = this.inventory.resolve(target, PersistentVolumes);
    if (!pv) return false;
    // A restore binds the PV first, and its patch tests that.
    const rebound = expect.some(({ value }) => value === "Bound") && pv.status.phase !== "Bound";
    return (
      edits.some(({ op, path }) => op === "set" && path.at(-1) === "claimRef") || (!rebound && this.awaitsReclaim(pv))
    );
  }

  private find(target: Ref): KubeObject | undefined {
    return this.inventory.kindOf(target) && this.inventory.resolve<KubeObject>(target);
  }

  private isGoing(object: KubeObject | undefined): boolean {
    return object !== undefined && (object.deletedAt !== null || this.deleted.has(object.uid));
  }

  private isReclaimed(pv: PersistentVolume | undefined): boolean {
    return pv !== undefined && (this.policies.get(pv.uid) ?? reclaimPolicyOf(pv)) !== "Retain";
  }

  private awaitsReclaim(pv: PersistentVolume | undefined): boolean {
    if (!pv || !this.isReclaimed(pv)) return false;
    const claim = boundClaim(this.inventory.at(pv), pv);
    return claim ? this.isGoing(claim) : pv.spec.claimRef?.uid !== undefined;
  }

  /** Whether data is destroyed once this object has gone. */
  private takesData(target: Ref): boolean {
    const { inventory } = this;
    const cluster = inventory.at(target);
    switch (kindId(target)) {
      case Claims.id: {
        const claim = inventory.resolve(target, Claims);
        return claim !== undefined && (hasUnseenPv(cluster, claim) || this.isReclaimed(boundPv(cluster, claim)));
      }
      case PersistentVolumes.id:
        return this.isReclaimed(inventory.resolve(target, PersistentVolumes));
      case Attachments.id: {
        const name = inventory.resolve(target, Attachments)?.spec.source?.persistentVolumeName;
        return this.awaitsReclaim(name ? cluster.get(PersistentVolumes, name) : undefined);
      }
      case Snapshots.id: {
        const snapshot = inventory.resolve(target, Snapshots);
        if (snapshot && isOutOfSight(cluster, SnapshotContents)) return true;
        const content = snapshot && contentOf(snapshot, cluster);
        return content !== undefined && this.takesData(content);
      }
      case SnapshotContents.id:
        return (
          (this.policies.get(target.uid) ?? inventory.resolve(target, SnapshotContents)?.spec.deletionPolicy) ===
          "Delete"
        );
      default:
        return containersIn(inventory.registry).includes(kindId(target));
    }
  }

  private claimsGoingWith(act: KubernetesAct): readonly Claim[] {
    const { target } = act;
    const cluster = this.inventory.at(target);
    const pod = kindId(target) === Pods.id ? this.inventory.resolve(target, Pods) : undefined;
    if (pod) return claimsGoingWith(pod, cluster).filter((claim) => !isScratchOf(pod, claim));
    return act.type === "delete" && act.propagation === "Orphan" ? [] : cluster.find(claimsByOwner, target.uid ?? "");
  }
}

function actsOf({ act, select }: StepDraft): Act[] {
  if (select?.type === actsIfLeft.type) return argumentsOf(actsIfLeft, select.args).acts;
  return act ? [act] : [];
}

/** For each step, the objects whose data its acts destroy in the state that they will meet. */
export function destroyedBy(steps: readonly StepDraft[], inventory: Inventory): Ref[][] {
  const lanes = new Map<string | undefined, Lane>();
  return steps.map((step) => {
    const { lane: name = "main" } = step;
    const lane = lanes.get(name) ?? new Lane(inventory);
    lanes.set(name, lane);
    return actsOf(step).flatMap((act) => lane.perform(act));
  });
}

/**
 * Safety rule 8. Marks each step that destroys data, going by its act and by the state that it will meet. A planner
 * can add to these where no act shows it, as when a person deletes a cluster, and can take none away.
 */
export function withDestructionMarked(steps: readonly Step[], inventory: Inventory): Step[] {
  const destroyed = destroyedBy(steps, inventory);
  return steps.map((step, i) => ({ ...step, destroysData: step.destroysData || Boolean(destroyed[i]?.length) }));
}
