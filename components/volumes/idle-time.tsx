"use client";

import type { ReactNode } from "react";
import { useSources } from "@/components/data/use-sources";
import { Absent, Elapsed, TimeAgo } from "@/components/ui/values";
import type { Idle } from "@/server/model/volume";

/** For an export it runs only to when that was taken: we know nothing of the time since. */
export function TimeInState({ since, source }: { since: number; source: string }): ReactNode {
  return <Elapsed since={since} until={useSources().all.find(({ id }) => id === source)?.asOf} />;
}

export function IdleTime({ idle, source, prefix }: { idle: Idle | null; source: string; prefix?: string }): ReactNode {
  if (!idle) return <Absent label="In use" />;
  if (!idle.known || idle.since === null)
    return (
      <span title="Unberth has not watched it for long enough, so it may have been in use until recently.">
        <span className="whitespace-nowrap text-warning">idle time unknown</span>
        {idle.knownAt !== undefined && (
          <span className={prefix ? undefined : "block text-xs whitespace-nowrap text-dim"}>
            {prefix && ", "}known <TimeAgo at={idle.knownAt} />
          </span>
        )}
      </span>
    );
  const title = idle.atLeast
    ? "Unberth has watched it for this long. It may have been idle for longer."
    : `Counted from ${idle.basis}`;
  return (
    <span title={title} className="whitespace-nowrap">
      {prefix}
      {idle.atLeast && "at least "}
      <TimeInState since={idle.since} source={source} />
    </span>
  );
}
