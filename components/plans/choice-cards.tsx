"use client";

import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { fieldProblems } from "@/server/model/fault";
import type { Choice } from "@/server/model/plan";
import type { PlanView } from "@/server/views/plan-view";
import { describeValue, isChanged } from "./choice-words";
import { ChoiceField } from "./choices";
import type { PlanState } from "./use-plan";

interface Props {
  plan: PlanView;
  state: PlanState;
}

const WIDTHS: Record<Choice["type"], string> = {
  toggle: "basis-72",
  number: "basis-72",
  text: "basis-full",
  one: "basis-full",
  many: "basis-full",
};

/** With what has been chosen and is not in the plan yet. */
function choicesOf({ plan, state: { unplanned } }: Props): Choice[] {
  return plan.choices.map((choice) => ({ ...choice, value: unplanned[choice.option] ?? choice.value }) as Choice);
}

function Field({ choice, state: { choose, replanError } }: { choice: Choice; state: PlanState }): ReactNode {
  return (
    <ChoiceField
      choice={choice}
      problem={fieldProblems(replanError)[choice.option]}
      onChange={(value) => {
        for (const change of Object.entries({ ...choice.resets, [choice.option]: value })) choose(...change);
      }}
    />
  );
}

/** The choices that shape the plan. Only a playbook can say that one of its options is less than that. */
export function Choices(props: Props): ReactNode {
  const choices = choicesOf(props).filter(({ usual }) => usual === undefined);
  if (choices.length === 0) return null;
  return (
    <section aria-label="Choices" className="rounded-lg border bg-surface px-4 py-3 text-[13px]">
      <div className="flex flex-wrap gap-3">
        {choices.map((choice) => (
          <div key={choice.option} className={`grid min-w-0 grow items-stretch ${WIDTHS[choice.type]}`}>
            <Field choice={choice} state={props.state} />
          </div>
        ))}
      </div>
    </section>
  );
}

function Folded({ choice, state, needed }: { choice: Choice; state: PlanState; needed: boolean }): ReactNode {
  // It never closes by itself, since the pointer or the focus may be in it.
  const [wasNeeded, setWasNeeded] = useState(needed);
  if (needed && !wasNeeded) setWasNeeded(true);
  return (
    <details open={wasNeeded} className="group/option text-[13px]">
      <summary className="flex list-none items-baseline gap-1.5 px-3 py-1.5 -outline-offset-2 hover:bg-hover">
        <ChevronRight className="size-3.5 translate-y-0.5 text-dim group-open/option:rotate-90" />
        <span className="min-w-0 flex-1">{choice.label}</span>
        {isChanged(choice) && <Badge tone="info">Changed</Badge>}
        <span className="max-w-2/5 text-right wrap-anywhere text-soft">{describeValue(choice)}</span>
      </summary>
      <div className="px-4 pt-1 pb-3 [&_label[for]]:sr-only [&_legend]:sr-only">
        <Field choice={choice} state={state} />
      </div>
    </details>
  );
}

/** The options that few need, each on one line with its value, so that none is out of sight. */
export function Options(props: Props): ReactNode {
  const { plan, state } = props;
  const choices = choicesOf(props).filter(({ usual }) => usual !== undefined);
  if (choices.length === 0) return null;
  // Any of them may be what lifts a blocker.
  const isBlocked = plan.blockers.some(({ onlyForRuns, awaitsChoice }) => !onlyForRuns && !awaitsChoice);
  return (
    <Card title="Options" actions="A change makes a new plan">
      <div className="py-1.5">
        {choices.map((choice) => (
          <Folded key={choice.option} choice={choice} state={state} needed={isBlocked || isChanged(choice)} />
        ))}
      </div>
    </Card>
  );
}
