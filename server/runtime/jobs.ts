import { linkTrail } from "@/server/audit/link-trail";
import { HOUR, MINUTE, SECOND } from "@/server/model/words";
import { applyPolicies } from "@/server/policies/apply-policies";
import { pruneActions } from "@/server/policies/prune";
import { closeQuestions } from "@/server/questions/close";
import { spreadKeeps } from "@/server/questions/spread-keeps";
import { expireApprovals } from "@/server/runs/approvals";
import { dropUnappliedPlans } from "@/server/runs/plan-store";
import { dropRemovedNotes } from "@/server/store/note-store";
import { pruneTimeline } from "@/server/timeline/prune";
import { keepPlannedPvs } from "./keep-planned-pvs";
import { keepReadings } from "./keep-readings";
import { pruneNotes } from "./prune-notes";
import { purgeBin } from "./purge-bin";
import { sampleOwners } from "./sample-owners";
import { sampleWaste } from "./sample-waste";
import type { PeriodicJob } from "./scheduler";

/** What reading needs, so a read-only server does it too. */
export const readingJobs: readonly PeriodicJob[] = [
  { name: "link-audit-trail", everyMs: MINUTE, run: ({ runs }, stopped) => linkTrail(runs.services, stopped) },
  { name: "keep-readings", everyMs: MINUTE, run: keepReadings },
  { name: "sample-owners", everyMs: HOUR, run: sampleOwners },
  {
    name: "prune-timeline",
    everyMs: HOUR,
    // On a shared database, the retention of the replicas that may act is the one that counts.
    run: async ({ store, config, readOnly }, stopped) =>
      readOnly && store.sharedUrl ? undefined : pruneTimeline(store, config.timeline.keepFor, stopped),
  },
  // A read-only server still takes answers, so its deadlines run.
  { name: "close-questions", everyMs: 30 * SECOND, run: closeQuestions },
  { name: "spread-keeps", everyMs: MINUTE, run: spreadKeeps },
];

export const policyJob: PeriodicJob = {
  name: "apply-policies",
  everyMs: 15 * SECOND,
  after: ["question.release", "policy.resume", "freeze.end"],
  run: applyPolicies,
};

export const periodicJobs: readonly PeriodicJob[] = [
  { name: "expire-approvals", everyMs: MINUTE, run: ({ runs }) => expireApprovals(runs.services) },
  { name: "purge-bin", everyMs: MINUTE, run: purgeBin },
  { name: "sample-waste", everyMs: HOUR, run: sampleWaste },
  { name: "keep-planned-pvs", everyMs: HOUR, run: keepPlannedPvs },
  { name: "prune-policy-actions", everyMs: HOUR, run: pruneActions },
  { name: "prune-notes", everyMs: HOUR, run: pruneNotes },
  { name: "prune-outbox", everyMs: HOUR, run: ({ store, outbox }) => store.write((write) => outbox.prune(write)) },
  { name: "drop-unapplied-plans", everyMs: HOUR, run: ({ store }) => store.write(dropUnappliedPlans) },
  { name: "drop-removed-notes", everyMs: HOUR, run: ({ store }) => store.write(dropRemovedNotes) },
];
