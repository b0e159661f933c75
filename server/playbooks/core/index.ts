import { ownerLetsGo } from "../owners/owner-lets-go";
import { hasFields, isGone } from "../parts/checks";
import { copyIsStillThere, copyIsUsable } from "../parts/copy-checks";
import { diskIsFree } from "../parts/disks";
import { copyIsCurrent } from "../parts/earlier-copy";
import { nothingKeeps } from "../parts/reasons-to-keep";
import { isUnwantedInSight } from "../parts/unseen";
import { announcedVisit, onlyHelpersCame } from "../parts/visit";
import { isDetached, isUnwanted, ownsItsDisk } from "../parts/volume-checks";
import type { PlaybookSet } from "../playbook";
import { deleteOrphan } from "./delete-orphan";
import { keep } from "./keep";
import { settleKind } from "./settle-kind";
import { settleManager } from "./settle-manager";
import { unblockDelete } from "./unblock-delete";
import { hasOnlyFinalizers } from "./unblock-finalizers";
import { finalizerGuardsNothing, isUnmounted } from "./unblock-moves";

/** Its two general playbooks hand a target of any other kind to the one of `areas` that plans for it. */
export function corePlaybooks(areas: readonly PlaybookSet[]): PlaybookSet {
  const deleters = areas.flatMap((area) => area.deleters ?? []);
  const unblockers = areas.flatMap((area) => area.unblockers ?? []);
  return {
    playbooks: [deleteOrphan(deleters), unblockDelete(unblockers), keep, settleKind, settleManager],
    checks: [
      isGone,
      hasFields,
      isUnwanted,
      isUnwantedInSight,
      ownsItsDisk,
      nothingKeeps,
      isDetached,
      diskIsFree,
      copyIsUsable,
      copyIsStillThere,
      copyIsCurrent,
      finalizerGuardsNothing,
      hasOnlyFinalizers,
      isUnmounted,
      onlyHelpersCame,
      ownerLetsGo,
    ],
    selections: [announcedVisit],
  };
}
