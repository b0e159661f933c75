"use client";

import { ArrowDown, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { ClusterTag } from "@/components/clusters/cluster-tag";
import { useCannotPlan } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { AskOwnerButton } from "@/components/questions/ask-owner-button";
import { Button, ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card, Properties } from "@/components/ui/card";
import { Columns } from "@/components/ui/columns";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded } from "@/components/ui/states";
import { fieldProblems } from "@/server/model/fault";
import type { PlanView } from "@/server/views/plan-view";
import { ApplyForm } from "./apply-form";
import { Choices, Options } from "./choice-cards";
import { PlanContents } from "./plan-contents";
import { binFacts, planFacts } from "./plan-facts";
import { Blockers, RunBlockers, UndoStatement, Warnings } from "./plan-notes";
import { Outline } from "./plan-outline";
import { PlanOwners } from "./plan-owners";
import { PlanTables } from "./plan-tables";
import { StepList } from "./step-list";
import { usePlan, type PlanState } from "./use-plan";

function Review({ plan, state }: { plan: PlanView; state: PlanState }): ReactNode {
  const { unplanned, replanning, replanError, planAgain, list } = state;
  const cannotPlan = useCannotPlan();
  const problems = fieldProblems(replanError);
  const shownAtField = plan.choices.some(({ option, type }) => problems[option] && ["text", "number"].includes(type));
  const outdated =
    (replanning || Object.keys(unplanned).length > 0) &&
    (replanError ? "Correct your choices first." : "Wait for the plan to take in your choices.");
  const isBlocked = plan.blockers.some(({ onlyForRuns }) => !onlyForRuns);
  const ask = plan.awaitsOwners && !plan.runId && (
    <AskOwnerButton size="sm" volumeIds={plan.awaitsOwners} onAsked={planAgain} />
  );
  const side = (
    <>
      <Options plan={plan} state={state} />
      <Card title={plan.runId ? "Applied" : "Confirm"} className="xl:order-first">
        <div id="confirm" className="space-y-4 p-4">
          {plan.playbook === "quarantine" && plan.stepCount > 0 && (
            <div className="text-[13px]">
              <Properties items={binFacts(plan)} />
            </div>
          )}
          {plan.runId ? (
            <ButtonLink variant="primary" className="w-full" href={paths.run(plan.runId)}>
              See its run
            </ButtonLink>
          ) : (
            <ApplyForm plan={plan} outdated={outdated} planAgain={planAgain} />
          )}
        </div>
      </Card>
      <Card padded className="text-[13px]">
        <Properties items={planFacts(plan)} />
      </Card>
    </>
  );
  return (
    <>
      <PageHeader
        eyebrow={plan.runId ? "Plan" : "Plan · nothing has changed yet"}
        title={plan.title}
        // A batch can span clusters, and its target is only its first item.
        badge={plan.playbook !== "batch" && <ClusterTag source={plan.target.source} />}
        description={plan.summary}
        actions={
          <>
            {!plan.runId && (
              <ButtonLink icon={ArrowDown} className="xl:hidden" href="#confirm">
                Go to Apply
              </ButtonLink>
            )}
            <Button icon={RefreshCw} busy={replanning} disabledReason={cannotPlan} onClick={planAgain}>
              Plan again
            </Button>
          </>
        }
      />
      <output className="sr-only">{replanning && "Planning again…"}</output>
      <Columns side={side}>
        <RunBlockers blockers={plan.blockers} />
        {(plan.stepCount > 0 || plan.blockers.some(({ awaitsChoice }) => awaitsChoice)) && (
          <UndoStatement undo={plan.undo}>
            <Outline plan={plan} />
          </UndoStatement>
        )}
        {replanError && !shownAtField && (
          <Callout tone="danger" role="alert" title="Could not plan again">
            {replanError.message}
          </Callout>
        )}
        {/* Choices come before what they change, so that they stay under the pointer. */}
        <Choices plan={plan} state={state} />
        <Blockers blockers={plan.blockers}>{ask}</Blockers>
        <Warnings warnings={plan.warnings}>{!isBlocked && ask}</Warnings>
        <StepList plan={plan} list={list} />
        <PlanTables plan={plan} />
        {plan.contents && <PlanContents plan={plan} planned={plan.contents} planAgain={planAgain} />}
        <PlanOwners owners={plan.owners} />
        {plan.stepCount === 0 && plan.blockers.length === 0 && <Callout tone="good" title="There is nothing to do" />}
      </Columns>
    </>
  );
}

/** The one wizard. It draws any plan. */
export function Wizard(): ReactNode {
  const state = usePlan();
  return <Loaded query={state.query}>{(plan) => <Review plan={plan} state={state} />}</Loaded>;
}
