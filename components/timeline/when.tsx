import type { ReactNode } from "react";
import { formatTime } from "@/components/ui/values";

const SHORT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });

/** A record is quoted, so it gives the time itself and not how long ago that was. */
export function Time({ at }: { at: number }): ReactNode {
  return (
    <time dateTime={new Date(at).toISOString()} title={formatTime(at)} className="whitespace-nowrap tabular-nums">
      {SHORT.format(at)}
    </time>
  );
}

export function When({ at, notBefore = null }: { at: number; notBefore?: number | null }): ReactNode {
  if (notBefore === null) return <Time at={at} />;
  return (
    <>
      some time between <Time at={notBefore} /> and <Time at={at} />
    </>
  );
}
