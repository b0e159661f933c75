"use client";

import { Ban, OctagonAlert, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { Command } from "@/components/ui/command";

import { useShowMore } from "@/components/ui/show-more";
import type { Blocker, Plan } from "@/server/model/plan";
import { capitalize } from "@/server/model/words";
import { RemedyButton } from "./remedy-button";

export function UndoStatement({
  undo: { possible, text },
  children,
}: Pick<Plan, "undo"> & { children?: ReactNode }): ReactNode {
  const heading = possible ? "This can be undone" : "This cannot be undone";
  // A playbook's sentence may open with the very words of the heading.
  const rest = text.replace(new RegExp(`^${heading}[.:]\\s*`), "");
  return (
    <Callout tone={possible ? "good" : "danger"} icon={possible ? Undo2 : OctagonAlert} title={heading}>
      <p>{capitalize(rest)}</p>
      {children}
    </Callout>
  );
}

function BlockerList({ label, blockers }: { label: string; blockers: Blocker[] }): ReactNode {
  const [shown, more] = useShowMore(blockers, 6);
  return (
    <>
      <ul aria-label={label} className="space-y-3">
        {shown.map(({ message, command, remedy }, index) => (
          <li key={index} className="space-y-2">
            <p>{message}</p>
            {command && <Command>{command}</Command>}
            {remedy && <RemedyButton remedy={remedy} size="sm" />}
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}

export const CANNOT_RUN = "Unberth cannot run this plan itself";

/** What keeps Unberth from running the plan, though a person could run its script. */
export function RunBlockers({ blockers }: { blockers: Blocker[] }): ReactNode {
  const own = blockers.filter(({ onlyForRuns }) => onlyForRuns);
  if (own.length === 0) return null;
  return (
    <Callout tone="info" icon={Ban} title={CANNOT_RUN}>
      <BlockerList label="Why it cannot run" blockers={own} />
    </Callout>
  );
}

/** Children go under the list: what would lift several of them at once. */
export function Blockers({ blockers, children }: { blockers: Blocker[]; children?: ReactNode }): ReactNode {
  const own = blockers.filter(({ onlyForRuns }) => !onlyForRuns);
  const [first, another] = own;
  if (!first) return null;
  if (first.awaitsChoice && !another)
    return (
      <Callout tone="info" title="Make your choice">
        {first.message}
      </Callout>
    );
  return (
    <Callout tone="danger" icon={Ban} title="This plan is blocked">
      <BlockerList label="Blockers" blockers={own} />
      {children}
    </Callout>
  );
}

export function Warnings({
  warnings,
  all,
  children,
}: Pick<Plan, "warnings"> & { all?: boolean; children?: ReactNode }): ReactNode {
  const [shown, more] = useShowMore(warnings, all ? Infinity : 6);
  if (warnings.length === 0) return null;
  return (
    <Callout tone="warning" title="Before you go on">
      <ul aria-label="Warnings" className={`space-y-1 ${warnings.length > 1 ? "list-disc pl-4" : ""}`}>
        {shown.map((warning, index) => (
          <li key={index}>{warning}</li>
        ))}
      </ul>
      {more}
      {children}
    </Callout>
  );
}
