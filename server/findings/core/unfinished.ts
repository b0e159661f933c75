import { KeptPvs, missingClaimOf, missingPvOf, savePv } from "@/server/inventory/kept-records";
import { placeOfNotes } from "@/server/inventory/last-seen";
import { swapInvolving } from "@/server/inventory/moves";
import type { Remedy } from "@/server/model/finding";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { QUARANTINE_ANNOTATION } from "@/server/model/marks";
import { noteOn } from "@/server/model/notes";
import { describeRef, qualifiedName, refOf } from "@/server/model/ref";
import type { VolumeObserver, VolumeRule } from "../rule";
import { saying } from "../wording";

/** Whoever then removes its finalizers leaves the claim Lost, and takes the only record of which disk was its. */
export const deletedPvs: VolumeObserver = {
  observe({ claim, pv: bound }, _usage, inventory, before) {
    // A script can do both between two looks.
    const went = !bound && before?.claim?.uid === claim?.uid ? before?.pv : undefined;
    const pv = bound?.deletedAt != null ? bound : went;
    if (!claim || !pv) return [];
    // One that is still there has gone to another claim, and one that is unread may have.
    const now = went && inventory.probe(() => inventory.at(claim).get(PersistentVolumes, went.name));
    if (now && (now.value || now.gaps.length > 0)) return [];
    return [noteOn(KeptPvs, claim.uid, { place: placeOfNotes(pv.source, inventory), pv: savePv(pv) })];
  },
};

export const unfinishedRescue: VolumeRule = {
  id: "unfinished-rescue",
  title: "PVC or PV must be re-created",
  check({ claim, pv, users }, usage, inventory) {
    if (claim?.deletedAt != null && users.some(({ active }) => active) && missingPvOf(claim, inventory))
      return {
        verdict: "stuck",
        ...saying(
          describeRef(claim),
          "will be gone when its last pod ends. It is being deleted, and its PV is gone already.",
        ),
        evidence: [
          {
            text: `Its PV was ${claim.spec.volumeName}. Once the PVC is gone too, nothing in the cluster names the disk.`,
          },
          { text: "Unberth kept the PV's manifest." },
        ],
        remedies: [{ playbook: "rescue-volume", target: refOf(claim), title: "Rescue the PVC and its PV" }],
        since: claim.deletedAt,
      };

    const kept = !claim && pv && missingClaimOf(pv, inventory);
    if (!kept) return null;
    return {
      verdict: "stuck",
      consequence: "No new pod can use it. A rescue stopped before it re-created the PVC. The PV has the data.",
      summary: `No new pod can use PVC ${qualifiedName(kept.claim)}. A rescue stopped before it re-created the PVC. PV ${pv.name} has its data.`,
      evidence: [{ text: "No new pod can start until the PVC is back." }, { text: "Unberth kept its manifest." }],
      remedies: [
        { playbook: "rescue-volume", target: refOf(pv), title: "Re-create the PVC" },
        ...(usage.state === "unwanted"
          ? [{ playbook: "quarantine", target: refOf(pv), title: "Quarantine" } satisfies Remedy]
          : []),
      ],
    };
  },
};

export const unfinishedRestore: VolumeRule = {
  id: "leftover-quarantine-mark",
  title: "Quarantine mark on a bound volume",
  check({ claim, pv }, usage, inventory) {
    if (!claim || claim.deletedAt !== null || !pv || !(QUARANTINE_ANNOTATION in pv.annotations)) return null;
    if (swapInvolving(pv, inventory)) return null;
    // A quarantine or a restore passes through this state, and an orphan has a finding already.
    if (usage.state === "unwanted" || !inventory.isOverdue(claim.createdAt)) return null;
    return {
      verdict: "at-risk",
      ...saying(describeRef(claim), "could be purged early if it is deleted. Its PV is still marked as in quarantine."),
      evidence: [
        { text: `A quarantine or a restore of PV ${pv.name} stopped half-way.`, ref: pv },
        {
          text: "If the PVC is deleted, the PV is in the recycle bin under the old date, and with the old manifest.",
        },
      ],
      remedies: [{ playbook: "restore-volume", target: refOf(pv), title: "Remove the mark" }],
    };
  },
};
