import type { ReactNode } from "react";
import { formatNumber } from "@/server/model/words";
import type { PlanView } from "@/server/views/plan-view";
import { describeValue, isChanged } from "./choice-words";

export const tableAnchor = (index: number): string => `table-${index + 1}`;

/** What a long plan may have below its first screen: the first loss of data, changed options, and the tables. */
export function Outline({ plan: { firstLoss, undo, stepCount, choices, tables } }: { plan: PlanView }): ReactNode {
  const changed = choices.filter(isChanged).map((choice) => `${choice.label}: ${describeValue(choice)}.`);
  return (
    <>
      {firstLoss && (
        <p>
          <span className="font-medium text-ink">
            {undo.possible ? "Step" : "Point of no return: step"} {formatNumber(firstLoss.number)} of{" "}
            {formatNumber(stepCount)}
          </span>{" "}
          is the first to destroy data{firstLoss.volume && `, that of ${firstLoss.volume}`}.
        </p>
      )}
      {changed.length > 0 && (
        <p>
          <span className="font-medium text-ink">Changed from the default.</span> {changed.join(" ")}
        </p>
      )}
      {tables.length > 0 && (
        <p className="flex flex-wrap gap-x-3 gap-y-1">
          Also on this page:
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
