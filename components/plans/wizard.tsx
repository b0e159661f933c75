"use client";

import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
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
import type { Choice } from "@/server/model/plan";
import type { PlanView } from "@/server/views/plan-view";
import { ApplyForm } from "./apply-form";
import { ChoiceField } from "./choices";
import { PlanContents } from "./plan-contents";
import { planFacts } from "./plan-facts";
import { Blockers, RunBlockers, UndoStatement, Warnings } from "./plan-notes";
import { PlanOwners } from "./plan-owners";
import { PlanTables } from "./plan-tables";
import { StepList } from "./step-list";
import { usePlan, type PlanState } from "./use-plan";

const CHOICE_WIDTHS: Record<Choice["type"], string> = {
  toggle: "basis-72",
  number: "basis-72",
  text: "basis-full",
  one: "basis-full",
  many: "basis-full",
};

function Choices({
  plan,
  state: { unplanned, choose, replanning, replanError },
}: {
  plan: PlanView;
  state: PlanState;
}): ReactNode {
  const problems = fieldProblems(replanError);
  if (plan.choices.length === 0) return null;
  return (
    <Card
      title="Choices"
      actions={<output>{replanning ? "Planning again…" : "A change makes a new plan"}</output>}
      padded
    >
      <div className="flex flex-wrap gap-x-3 gap-y-4">
        {plan.choices.map((choice) => (
          <div key={choice.option} className={`grid min-w-0 grow items-stretch ${CHOICE_WIDTHS[choice.type]}`}>
            <ChoiceField
              choice={{ ...choice, value: unplanned[choice.option] ?? choice.value } as Choice}
              problem={problems[choice.option]}
              onChange={(value) => {
                for (const change of Object.entries({ ...choice.resets, [choice.option]: value })) choose(...change);
              }}
            />
          </div>
        ))}
      </div>
    </Card>
  );
}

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
    <Card title={plan.runId ? "Applied" : "Confirm"}>
      <div className="border-b p-4 text-[13px]">
        <Properties items={planFacts(plan)} />
      </div>
      <div className="p-4">
        {plan.runId ? (
          <ButtonLink variant="primary" className="w-full" href={paths.run(plan.runId)}>
            See its run
          </ButtonLink>
        ) : (
          <ApplyForm plan={plan} outdated={outdated} planAgain={planAgain} />
        )}
      </div>
    </Card>
  );
  return (
    <>
      <PageHeader
        eyebrow={plan.runId ? "Plan" : "Plan · nothing has changed yet"}
        title={plan.title}
        description={plan.summary}
        actions={
          <Button icon={RefreshCw} busy={replanning} disabledReason={cannotPlan} onClick={planAgain}>
            Plan again
          </Button>
        }
      />
      <Columns side={side}>
        <RunBlockers blockers={plan.blockers} />
        {(plan.stepCount > 0 || plan.blockers.some(({ awaitsChoice }) => awaitsChoice)) && (
          <UndoStatement undo={plan.undo} />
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
        {plan.contents && <PlanContents plan={plan} planned={plan.contents} planAgain={planAgain} />}
        <PlanOwners owners={plan.owners} />
        <PlanTables plan={plan} />
        <StepList plan={plan} list={list} />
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
