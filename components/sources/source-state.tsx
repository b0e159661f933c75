import { CircleCheck, CircleX, LoaderCircle, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import type { BadgeLook } from "@/components/ui/badge";
import { useServerAheadMs } from "@/components/ui/clock";
import { TimeAgo } from "@/components/ui/values";
import type { SourceState, SourceStatus } from "@/server/model/source";

export const SOURCE_LOOKS: Record<SourceState, BadgeLook> = {
  syncing: { label: "Syncing", tone: "info", icon: LoaderCircle, spin: true },
  ready: { label: "Ready", tone: "good", icon: CircleCheck },
  partial: { label: "Partial", tone: "warning", icon: TriangleAlert },
  failed: { label: "Failed", tone: "danger", icon: CircleX },
};

export function SourceTypeTitle({ type }: { type: string }): ReactNode {
  const { data } = useOperation("sources.types", {});
  return data?.find((each) => each.type === type)?.title ?? type;
}

export function SourceAge({
  source: { live, asOf, readAt },
  short,
}: {
  source: Pick<SourceStatus, "live" | "asOf" | "readAt">;
  short?: boolean;
}): ReactNode {
  // A read is timed by the server's clock, and an export by the clock of whoever made it.
  const ahead = useServerAheadMs();
  const at = live ? readAt && readAt - ahead : asOf;
  if (at == null) return live ? "not read yet" : "an export";
  return (
    <>
      {!short && (live ? "read " : "exported ")}
      <TimeAgo at={at} />
    </>
  );
}
