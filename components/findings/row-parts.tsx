"use client";

import clsx from "clsx";
import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { Elapsed } from "@/components/ui/values";
import { useSources } from "@/components/data/use-sources";
import type { Finding } from "@/server/model/finding";
import { listOf } from "@/server/model/words";

interface RowTimeProps extends Pick<Finding, "idle" | "since"> {
  source: string;
  /** For a group, whose time is that of its newest. */
  atLeast?: boolean;
}

/** How long it has been so. For an export that runs only to when it was taken. */
export function RowTime({ idle, since, source, atLeast }: RowTimeProps): ReactNode {
  const until = useSources().all.find(({ id }) => id === source)?.asOf;
  if (idle && (!idle.known || idle.since === null))
    return (
      <span className="font-medium text-warning" title="It may have been in use until recently.">
        <span className="@4xl:block @4xl:text-xs">idle time</span> unknown
      </span>
    );
  const start = idle?.since ?? since;
  if (start === null) return null;
  const words = `${idle ? "idle for" : "for"}${atLeast || idle?.atLeast ? " at least" : ""}`;
  return (
    <span title={idle && !atLeast ? `Counted from ${idle.basis}` : undefined}>
      <span className={clsx("whitespace-nowrap text-dim", words !== "for" && "@4xl:block @4xl:text-xs")}>{words}</span>{" "}
      <Elapsed since={start} until={until} />
    </span>
  );
}

export function RowOwners({ owners: all }: { owners: readonly (string | null | undefined)[] }): ReactNode {
  const owners = listOf(all.flatMap((owner) => owner ?? []));
  if (!owners) return null;
  return (
    <span className="inline-flex max-w-48 items-center gap-1 align-middle text-xs" title={`Owner: ${owners}`}>
      <Users aria-label="Owner" className="size-3" />
      <span className="truncate">{owners}</span>
    </span>
  );
}
