import type { Backend } from "@/server/extension-points/backend";
import { clonesOf, snapshotsInside } from "@/server/inventory/backends";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { lastSeenOf } from "@/server/inventory/last-seen";
import { boundPv, claimsNaming } from "@/server/inventory/links";
import { kindId } from "@/server/model/ref";
import type { Holder, Volume } from "@/server/model/volume";
import { heldBy, type HolderSource } from "./holder-source";
import { waitingClaimNamedIn } from "./references";

function claimsThatLost(pvNames: (string | undefined)[], cluster: Scope): Holder[] {
  return [...new Set(pvNames)]
    .flatMap((name) => (name ? claimsNaming(cluster, { name }) : []))
    .filter((claim) => !boundPv(cluster, claim))
    .map((claim) =>
      heldBy(claim, `It has lost PV ${claim.spec.volumeName}, and this is its data.`, { overrulable: false }),
    );
}

/** What wants the object of any backend: its clones and, once it has no PV, its snapshots or a claim that has none. */
function holdersOf(volume: Volume, inventory: Inventory): Holder[] {
  const { backend, pv } = volume;
  if (!backend) return [];
  const cluster = inventory.at(backend);
  const clones = clonesOf(cluster, backend).map((clone) =>
    heldBy(clone, "It is a clone that still depends on this volume.", { overrulable: false }),
  );
  if (pv) return clones;
  return [
    ...clones,
    ...snapshotsInside(cluster, backend).map((snapshot) =>
      heldBy(snapshot, "It is stored inside this volume, and would be deleted with it."),
    ),
    ...waitingClaimNamedIn(backend.name, "pvc-", cluster).map((claim) =>
      heldBy(claim, "This volume is being made for it.", { overrulable: false }),
    ),
    ...claimsThatLost([backend.name, lastSeenOf(volume, inventory)?.lastPv], cluster),
  ];
}

export function backendHolders({ driver, volumes, snapshots }: Backend): HolderSource {
  return {
    id: driver,
    kinds: snapshots ? [volumes, snapshots.kind] : [volumes],
    holdsVolume: (volume, inventory) =>
      volume.backend && kindId(volume.backend) === volumes.id ? holdersOf(volume, inventory) : [],
  };
}
