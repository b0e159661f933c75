import { noClaimHasReturned } from "../parts/returned-claim";
import { nameIsFree } from "../parts/saved-claim";
import type { PlaybookSet } from "../playbook";
import { copyDeleter, copyIsUnwanted, copyIsUnwantedInSight, deleteCopy } from "./delete-copy";
import { orderStands } from "./policy-purge";
import { quarantine } from "./quarantine";
import { restoreVolume } from "./restore";
import { restoreCopy } from "./restore-copy";
import { clearsOldMark, createsRestoredPv, diskIsRestored } from "./restored-disk";
import { unmarksIfStillBound } from "./take-back";

export const binPlaybooks: PlaybookSet = {
  playbooks: [quarantine, restoreVolume, restoreCopy, deleteCopy],
  deleters: [copyDeleter],
  checks: [nameIsFree, diskIsRestored, copyIsUnwanted, copyIsUnwantedInSight, noClaimHasReturned, orderStands],
  selections: [clearsOldMark, createsRestoredPv, unmarksIfStillBound],
};
