import { labelNotes } from "@/server/inventory/remembered-labels";
import type { RuleSet } from "../rule";
import { deletedPvInUse } from "./deleted-pv-in-use";
import { keptButCollectable } from "./kept-but-collectable";
import { lastSeenObserver } from "./last-seen";
import { lostClaim } from "./lost-claim";
import { pendingClaim } from "./pending-claim";
import { retainedPvDeleted } from "./retained-pv-deleted";
import { stalledReclaim } from "./stalled-reclaim";
import { terminatingClaim, terminatingPv } from "./terminating";
import { terminatingNamespace } from "./terminating-namespace";
import { claimlessPv, failedPv, neverClaimedPv, releasedPv } from "./unclaimed-pv";
import { deletedPvs, unfinishedRescue, unfinishedRestore } from "./unfinished";
import { unseenWrite, unseenWriteObserver } from "./unseen-write";
import { claimOfUnknownUse, claimUnusedInNamespace, unusedClaim } from "./unused-claim";
import { visitObserver } from "./visits";

export const coreRules: RuleSet = {
  rules: [
    terminatingNamespace,
    unfinishedRescue,
    terminatingClaim,
    terminatingPv,
    stalledReclaim,
    lostClaim,
    pendingClaim,
    deletedPvInUse,
    keptButCollectable,
    unfinishedRestore,
    unseenWrite,
    unusedClaim,
    claimUnusedInNamespace,
    claimOfUnknownUse,
    releasedPv,
    failedPv,
    neverClaimedPv,
    claimlessPv,
    retainedPvDeleted,
  ],
  observers: [lastSeenObserver, visitObserver, unseenWriteObserver, deletedPvs, { observe: labelNotes }],
};
