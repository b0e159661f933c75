import { PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { describeRef, kindId, type Ref } from "@/server/model/ref";
import { claimNamedBy } from "./volume-names";

function isPv(object: Ref): object is PersistentVolume {
  return kindId(object) === PersistentVolumes.id && "spec" in object;
}

/** As `describeRef`, but a PV goes by its PVC, present or past, since its own name is usually generated. */
export function describeByClaim(object: Ref): string {
  const claim = isPv(object) && claimNamedBy(object);
  if (!claim) return describeRef(object);
  const isPast = object.status.phase === "Released" || object.status.phase === "Failed";
  return `the PV of ${isPast ? "former " : ""}${describeRef(claim)}`;
}
