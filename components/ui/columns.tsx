import clsx from "clsx";
import type { ReactNode } from "react";

interface ColumnsProps {
  side: ReactNode;
  /** On a small screen it leads. */
  sideFirst?: boolean;
  children: ReactNode;
}

/** A page's blocks, with a narrow column that stays in view beside them, or follows them on a small screen. */
export function Columns({ side, sideFirst, children }: ColumnsProps): ReactNode {
  return (
    <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-[minmax(0,1fr)_22rem]">
      <div className={clsx("flex flex-col gap-4", sideFirst && "max-xl:order-last")}>{children}</div>
      <div className="flex flex-col gap-4 *:shrink-0 xl:sticky xl:top-18 xl:max-h-[calc(100dvh-5.5rem)] xl:overflow-y-auto">
        {side}
      </div>
    </div>
  );
}
