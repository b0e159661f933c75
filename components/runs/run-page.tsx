"use client";

import { FileText, ScrollText } from "lucide-react";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { RunNextSteps } from "@/components/classes/run-next-steps";
import { ContentsCard } from "@/components/contents/contents-card";
import { useOperation } from "@/components/data/hooks";
import { useList, type ListState } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { planFacts } from "@/components/plans/plan-facts";
import { UndoStatement, Warnings } from "@/components/plans/plan-notes";
import { PlanOwners } from "@/components/plans/plan-owners";
import { PlanTables } from "@/components/plans/plan-tables";
import { StepList } from "@/components/plans/step-list";
import { STEPS_A_PAGE } from "@/components/plans/use-plan";
import { ButtonLink } from "@/components/ui/button";
import { Card, Properties } from "@/components/ui/card";
import { Columns } from "@/components/ui/columns";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded } from "@/components/ui/states";
import { Elapsed, TimeAgo } from "@/components/ui/values";
import { countItems } from "@/server/model/result";
import { hasEnded } from "@/server/model/run";
import type { RunView } from "@/server/views/run-view";
import { FollowUps } from "./follow-ups";
import { RescueOffer } from "./rescue-offer";
import { RunAttention } from "./run-attention";
import { RunControls } from "./run-controls";
import { RunItems } from "./run-items";
import { RunOutcome } from "./run-outcome";
import { describeProgress, RunBar } from "./run-progress";
import { RunBadge } from "./run-status";
import { RunUndoing } from "./run-undoing";
import { UnknownOutcomes } from "./unknown-outcomes";

function RunRecord({ run }: { run: RunView }): ReactNode {
  const { id, plan, startedAt, startedBy, endedAt, approvedBy, reason } = run;
  return (
    <Card title="Progress">
      <div className="space-y-2 border-b p-4">
        <p className="flex justify-between text-[13px]">
          <span className="font-medium">{describeProgress(run)}</span>
          <span className="text-dim">
            <Elapsed since={startedAt} until={endedAt} />
          </span>
        </p>
        <RunBar run={run} />
      </div>
      <div className="space-y-4 p-4 text-[13px]">
        <Properties
          items={[
            ...planFacts(plan, hasEnded(run) || run.freed.bytes > 0 ? run.freed : undefined),
            [
              "Applied",
              <span key="applied">
                <TimeAgo at={startedAt} /> by {startedBy}
              </span>,
            ],
            ["Approved", approvedBy && `by ${approvedBy}`],
            ["Reason", reason],
          ]}
        />
        <div className="flex flex-wrap gap-2">
          <ButtonLink size="sm" icon={ScrollText} href={paths.audit({ run: id })}>
            Audit trail
          </ButtonLink>
          <ButtonLink size="sm" icon={FileText} href={paths.plan(plan.id)}>
            The plan
          </ButtonLink>
        </div>
      </div>
    </Card>
  );
}

/** The plan's summary promises what a run that stopped short has not done. */
function describe(run: RunView): string | undefined {
  if (!hasEnded(run)) return `${run.plan.summary} The run goes on if you close this tab.`;
  return run.status === "succeeded" ? run.plan.summary : undefined;
}

function RunDetail({ run, list }: { run: RunView; list: ListState }): ReactNode {
  const { plan } = run;
  const ended = hasEnded(run);
  return (
    <>
      <PageHeader
        parent={{ label: "Runs", href: paths.runs }}
        title={run.title}
        badge={
          <output aria-label="Run status" className="flex">
            <RunBadge run={run} />
          </output>
        }
        description={describe(run)}
        actions={!ended && <RunControls run={run} />}
      />
      <Columns side={<RunRecord run={run} />}>
        <RescueOffer run={run} />
        <UnknownOutcomes run={run} />
        <RunOutcome run={run} />
        {run.playbook === "inspect-volume" && run.status === "succeeded" && (
          <ContentsCard target={run.target} onRunPage />
        )}
        <RunNextSteps run={run} />
        {run.waitingFor === "approval" && (
          <>
            <UndoStatement undo={plan.undo} />
            <Warnings warnings={plan.warnings} />
            <PlanOwners owners={plan.owners} />
            <PlanTables plan={plan} />
          </>
        )}
        {ended && plan.followUps.length > 0 && <FollowUps id={run.id} />}
        <RunAttention run={run} />
        <RunUndoing run={run} />
        {countItems(run) > 1 && run.waitingFor !== "approval" && <RunItems run={run} />}
        <StepList plan={plan} progress={run.steps} said={ended ? run.message : null} list={list} />
        {run.waitingFor !== "approval" && <PlanOwners owners={plan.owners} />}
      </Columns>
    </>
  );
}

export function RunPage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const list = useList([], STEPS_A_PAGE);
  const query = useOperation(
    "runs.get",
    { id, ...list.paging },
    { topics: ["runs", "settings", "volumes"], keepPrevious: true },
  );
  return <Loaded query={query}>{(run) => <RunDetail run={run} list={list} />}</Loaded>;
}
