import type { ReactNode } from "react";
import { Bytes, Money, TimeAgo } from "@/components/ui/values";
import type { Freed } from "@/server/model/result";
import { formatUtc, listOf } from "@/server/model/words";
import type { PlanView } from "@/server/views/plan-view";
import { PolicyLink } from "./policy-link";
import { binnedBy } from "./quarantine/in-place";

function FreedValue({ freed: { bytes, monthlyCost } }: { freed: Freed }): ReactNode {
  return (
    <>
      <Bytes value={bytes} />
      {monthlyCost !== null && (
        <>
          , about <Money value={monthlyCost} />
        </>
      )}
    </>
  );
}

type Fact = [string, ReactNode];

/** What a quarantine agrees to: how long it lasts, and whether the data is then destroyed. */
export function binFacts(plan: PlanView): Fact[] {
  const binned = plan.steps.length === plan.stepCount ? binnedBy(plan) : [];
  if (binned.length === 0) return [];
  const purged = binned.filter(({ purges }) => purges);
  const dates = (some: typeof binned): string => listOf([...new Set(some.map(({ until }) => formatUtc(until)))]);
  const purge = (
    <strong className="font-medium text-danger">By itself, from {dates(purged)}, unless it is restored first</strong>
  );
  return [
    ["In the bin", `Until ${dates(binned)}`],
    ["Purged", purged.length > 0 ? purge : "Never by this plan"],
  ];
}

/** What the wizard and the run both say of a plan, for `Properties`. A run gives what it has `freed` so far. */
export function planFacts(
  { target, playbook, frees, owners, createdBy, plannedAt, policy }: PlanView,
  freed?: Freed,
): Fact[] {
  const planned = frees.bytes > 0 && frees.bytes !== freed?.bytes && <FreedValue freed={frees} />;
  const storage: Fact[] = freed
    ? [
        ["Freed", frees.bytes > 0 && (freed.bytes > 0 ? <FreedValue freed={freed} /> : "Nothing")],
        ["Out of", planned],
      ]
    : [["Frees", planned]];
  return [
    ["Source", target.source],
    ["Playbook", playbook],
    ["Policy", policy && <PolicyLink key="policy" name={policy.name} hash={policy.hash} />],
    [owners.length > 1 ? "Owners" : "Owner", owners.length > 0 && listOf(owners.map(({ name }) => name))],
    ...storage,
    [
      "Planned",
      <span key="planned">
        <TimeAgo at={plannedAt} /> by {createdBy}
      </span>,
    ],
  ];
}
