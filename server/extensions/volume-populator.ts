import type { Extension } from "@/server/extension-points/extension";
import { heldBy, heldByMark } from "@/server/holders/holder-source";
import { waitingClaimNamedIn } from "@/server/holders/references";

const BUILT_IN_SOURCES = ["PersistentVolumeClaim", "VolumeSnapshot"];

/** A populator fills `prime-<uid>` in its own namespace, then moves that claim's PV to the claim with that UID. */
export const volumePopulator: Extension = {
  id: "volume-populator",
  holdsClaim(claim, cluster) {
    const source = claim.spec.dataSourceRef;
    const filling = source && !BUILT_IN_SOURCES.includes(source.kind) && claim.status.phase === "Pending";
    return [
      ...(filling
        ? [heldByMark("populator", "A volume populator", `It is to fill this PVC from ${source.kind} ${source.name}.`)]
        : []),
      ...waitingClaimNamedIn(claim.name, "prime-", cluster).map((target) =>
        heldBy(target, "A volume populator is filling this PVC for it.", { overrulable: false }),
      ),
    ];
  },
};
