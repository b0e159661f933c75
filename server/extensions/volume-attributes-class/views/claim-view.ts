import { expansionOf, type Expansion } from "@/server/inventory/expansion";
import type { Inventory } from "@/server/inventory/inventory";
import { counts } from "@/server/inventory/quotas";
import { Quotas } from "@/server/model/kubernetes/classes";
import type { DriverError } from "@/server/model/kubernetes/driver-error";
import type { Claim } from "@/server/model/kubernetes/storage";
import { refKey } from "@/server/model/ref";
import { assess } from "../findings/assess";
import type { Diagnosis } from "../findings/diagnosis";
import { historyOf, type ClassPeriod } from "../findings/history";
import { classNamed, isProvenMissing } from "../findings/lookup";
import { compareParameters, type ParameterRow } from "../findings/parameters";
import { quotasHeldByTarget } from "../findings/quota";
import { offersOf, type OfferedMove } from "../findings/remedies";
import { namesOf, type Generation } from "../findings/state";
import { moveInstead } from "../findings/storage-class";
import { allowsAnyClass, STRICT_MODE_NOTE } from "../findings/strict";
import { whyUnchangeable } from "../playbooks/preflight";
import { classValues } from "../playbooks/route";
import { changeRow, type ChangeRow } from "./change-row";

export interface ClaimClassView extends ChangeRow {
  volumeId: string;
  /** Whether there is any class that the claim could be given. */
  canTakeClass: boolean;
  status: string | null;
  generation: Generation;
  /** The current class, the target and the requested class, in that order. */
  sides: { role: "Current" | "Target" | "Requested"; name: string | null; missing: boolean }[];
  parameters: ParameterRow[];
  driverError: (DriverError & { earlier: boolean }) | null;
  next: Diagnosis["next"];
  moves: OfferedMove[];
  /** Why there are no moves at all. */
  unchangeable: string | null;
  /** Set while strict mode limits what may be requested. */
  strictNote: string | null;
  quotas: { name: string; onlyByTarget: boolean }[];
  /** Newest first. */
  history: ClassPeriod[];
  expansion: Expansion | null;
}

export function claimClassView(claim: Claim, inventory: Inventory): ClaimClassView {
  const cluster = inventory.at(claim);
  const assessment = assess(claim, inventory);
  const { state, diagnosis, circumstances } = assessment;
  const named = [
    ["Current", state.current],
    ["Target", state.target],
    ["Requested", state.requested],
  ] as const;
  const unchangeable = whyUnchangeable(claim, inventory);
  const byTarget = quotasHeldByTarget(cluster, claim);
  const limited = circumstances.strict && !allowsAnyClass(state);
  return {
    ...changeRow(claim, inventory),
    volumeId: refKey(claim),
    canTakeClass: !unchangeable && classValues(claim, inventory).length > 0,
    status: state.status,
    generation: state.generation,
    sides: named.map(([role, name]) => ({ role, name, missing: isProvenMissing(cluster, name) })),
    parameters: compareParameters(
      named.map(([, name]) => classNamed(cluster, name)),
      inventory.registry,
    ),
    driverError: state.error && { ...state.error, earlier: state.calling || state.status === "Pending" },
    next: diagnosis.next,
    moves: unchangeable ? [] : [...offersOf(assessment, claim), ...moveInstead(assessment, claim, inventory)],
    unchangeable,
    strictNote: limited
      ? `No other VolumeAttributesClass may be requested until this change is resolved. ${STRICT_MODE_NOTE}`
      : null,
    quotas: cluster
      .list(Quotas, claim.namespace)
      .filter((quota) => counts(quota, namesOf(state)))
      .map((quota) => ({ name: quota.name, onlyByTarget: byTarget.includes(quota) })),
    history: historyOf(claim, inventory)?.tenures.toReversed() ?? [],
    expansion: expansionOf(claim, inventory),
  };
}
