import type { ReactNode } from "react";
import { formatNumber } from "@/server/model/words";
import type { PlanView } from "@/server/views/plan-view";

export const tableAnchor = (index: number): string => `table-${index + 1}`;

/** What a long plan has below its first screen: the step that first destroys data, and the tables after the steps. */
export function Outline({ plan: { firstLoss, stepCount, tables } }: { plan: PlanView }): ReactNode {
  return (
    <>
      {firstLoss && (
        <p>
          <span className="font-medium text-ink">
            The point of no return is step {formatNumber(firstLoss.number)} of {formatNumber(stepCount)}:
          </span>{" "}
          {firstLoss.title}.
        </p>
      )}
      {tables.length > 0 && (
        <p className="flex flex-wrap gap-x-3 gap-y-1">
          After the steps:
          {tables.map(({ title }, index) => (
            <a key={index} href={`#${tableAnchor(index)}`} className="link">
              {title}
            </a>
          ))}
        </p>
      )}
    </>
  );
}
