"use client";

import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { Badge } from "@/components/ui/badge";
import { count, formatNumber } from "@/server/model/words";

/** `worded` is for where the label beside it does not say what is counted. */
export function ApprovalCount({ worded }: { worded?: boolean }): ReactNode {
  const total = useOperation("runs.inbox", { limit: 1 }, { topics: ["runs"] }).data?.total;
  if (!total) return null;
  return (
    <span className="ml-auto flex" title={`${count(total, "run")} to approve`}>
      <Badge tone="warning">
        {formatNumber(total)}
        {worded && " to approve"}
      </Badge>
    </span>
  );
}
