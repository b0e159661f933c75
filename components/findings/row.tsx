"use client";

import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { Bytes, Money } from "@/components/ui/values";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import type { Finding } from "@/server/model/finding";

const COLUMNS = {
  size: "@4xl:w-16 @4xl:text-right",
  cost: "@4xl:w-19 @4xl:text-right",
  time: "@4xl:w-24 @4xl:pl-2",
  action: "ml-auto flex justify-end @4xl:w-46",
};

interface RowProps extends Pick<Finding, "verdict" | "bytes" | "monthlyCost"> {
  label: string;
  /** How many findings it stands for. */
  count?: number;
  checkbox?: ReactNode;
  /** Left out under a group that has said it. */
  consequence?: string;
  /** Under a group, which has said the verdict. */
  nested?: boolean;
  /** The line that says what it is about. */
  about: ReactNode;
  time: ReactNode;
  action: ReactNode;
  open: boolean;
  toggle: () => void;
  /** What opens. */
  children: ReactNode;
}

/** The columns that findings and groups share. */
export function Row(props: RowProps): ReactNode {
  const { label, count = 1, checkbox, verdict, consequence, nested, about, bytes, monthlyCost, time, action } = props;
  const { open, toggle, children } = props;
  const { label: word, tone, icon: Icon } = VERDICT_LOOKS[verdict];
  function onClick({ target }: MouseEvent): void {
    if (!(target as Element).closest("a") && getSelection()?.isCollapsed !== false) toggle();
  }
  return (
    <li aria-label={label} data-findings={count} className="@container">
      <div
        className={clsx(
          "flex items-start gap-2.5 pr-2 pl-4 text-[13px] leading-4.5 hover:bg-hover/50 has-checked:bg-hover/60 @4xl:items-center",
          nested ? "py-2 @4xl:py-1" : "py-2.5 @4xl:py-1.5",
        )}
      >
        {checkbox}
        <Icon data-tone={tone} className={clsx("stroke-2 text-tone @max-4xl:hidden", nested && "invisible")} />
        <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 gap-y-1.5 @max-4xl:-mr-6 @4xl:flex-nowrap">
          {/* A larger target for the mouse. The button at the end does the same. */}
          <div
            role="presentation"
            onClick={onClick}
            className="min-w-0 grow basis-full cursor-pointer wrap-anywhere @max-4xl:pr-6"
          >
            {consequence && <p className="text-sm leading-5">{consequence}</p>}
            <p className="text-dim *:mr-2 *:last:mr-0">
              {!nested && (
                <span data-tone={tone} className="inline-block caps text-tone">
                  {word}
                </span>
              )}
              {about}
            </p>
          </div>
          <p className={clsx("shrink-0 @max-4xl:empty:hidden", COLUMNS.size)}>
            {bytes !== null && <Bytes value={bytes} />}
          </p>
          <p className={clsx("shrink-0 text-soft @max-4xl:empty:hidden", COLUMNS.cost)}>
            {monthlyCost !== null && <Money value={monthlyCost} />}
          </p>
          <p className={clsx("shrink-0 text-soft @max-4xl:empty:hidden", COLUMNS.time)}>{time}</p>
          <div className={clsx("shrink-0", COLUMNS.action)}>{action}</div>
        </div>
        <button
          type="button"
          aria-label="Details"
          aria-expanded={open}
          onClick={toggle}
          className="relative -ml-1.5 grid size-7 shrink-0 place-items-center rounded-md text-dim hover:bg-hover hover:text-ink @max-4xl:-mt-1"
        >
          <ChevronDown className={clsx("transition-transform", open && "rotate-180")} />
        </button>
      </div>
      {open && children}
    </li>
  );
}

/** Each value says what it is, so these are only for the eye. */
export function ColumnHeads(): ReactNode {
  return (
    <div aria-hidden className="ml-auto flex gap-3 pr-57 caps text-dim @max-4xl:hidden">
      <span className={COLUMNS.size}>Size</span>
      <span className={COLUMNS.cost}>Cost</span>
      <span className={COLUMNS.time}>Time</span>
    </div>
  );
}
