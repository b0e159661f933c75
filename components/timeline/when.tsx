import type { ReactNode } from "react";
import { useFormatTime } from "@/components/ui/values";

/** A record is quoted, so it gives the time itself and not how long ago that was. */
export function Time({ at }: { at: number }): ReactNode {
  const [formatTime, formatShort] = [useFormatTime(), useFormatTime("short")];
  return (
    <time dateTime={new Date(at).toISOString()} title={formatTime(at)} className="whitespace-nowrap tabular-nums">
      {formatShort(at)}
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
