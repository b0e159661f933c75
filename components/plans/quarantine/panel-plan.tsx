"use client";

import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { Properties } from "@/components/ui/card";
import type { Step } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { capitalize, count, listOf } from "@/server/model/words";
import type { PlanView } from "@/server/views/plan-view";
import { binFacts } from "../plan-facts";
import { Warnings } from "../plan-notes";
import { claimIn, lanesIn } from "./in-place";

function Steps({ steps }: { steps: Step[] }): ReactNode {
  // The heading names the PVC, which says more than its PV's generated name.
  const pv = steps.some((step) => claimIn(step, "delete")) && steps.find(({ act }) => act?.type === "patch")?.target;
  return (
    <ol aria-label="Steps" className="space-y-1.5">
      {steps.map(({ id, title }, at) => (
        <li key={id} className="flex gap-2.5">
          <span className="grid size-5 shrink-0 place-items-center rounded-full border font-mono text-[11px] text-soft">
            {at + 1}
          </span>
          {pv ? title.replace(describeRef(pv), "its PV") : title}
        </li>
      ))}
    </ol>
  );
}

/** A batch's table says why it leaves an item out. */
function LeftOut({ tables }: Pick<PlanView, "tables">): ReactNode {
  const rows = tables[0]?.rows.filter(({ tone }) => tone === "warning") ?? [];
  return rows.map(({ cells }, at) => (
    <p key={at}>
      <span className="font-medium text-ink">{cells[0]}.</span> {cells.at(-1)}
    </p>
  ));
}

function describeOwner({ name, volumes }: PlanView["owners"][number]): string {
  return volumes.some(({ standing }) => standing?.state === "waiting") ? `${name} (asked, and yet to answer)` : name;
}

/** Every step and warning of a plan that is small enough for a panel. */
export function PanelPlan({ plan }: { plan: PlanView }): ReactNode {
  const { steps, stepCount, laneNames, owners, contents } = plan;
  const lanes = lanesIn(steps);
  if (steps.length < stepCount) return <p className="text-soft">It has {count(stepCount, "step")}.</p>;
  if (stepCount === 0) return null;
  return (
    <>
      <Warnings warnings={plan.warnings} all>
        <LeftOut tables={plan.tables} />
      </Warnings>
      {contents?.usedSince && <Callout tone="warning">It has been used since someone last looked inside.</Callout>}
      <Properties
        items={[
          ["Source", listOf([...new Set(steps.map(({ target }) => target.source))], Infinity)],
          [owners.length > 1 ? "Owners" : "Owner", owners.length > 0 && listOf(owners.map(describeOwner))],
          ...binFacts(plan),
        ]}
      />
      <div className="space-y-3 border-t pt-3">
        {lanes.map((own) => {
          const lane = own[0]?.lane ?? "";
          return (
            <div key={lane} className="space-y-1.5">
              {lanes.length > 1 && <h3 className="font-medium">{capitalize(laneNames[lane] ?? "")}</h3>}
              <Steps steps={own} />
            </div>
          );
        })}
      </div>
    </>
  );
}
