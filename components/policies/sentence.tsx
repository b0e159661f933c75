import { Eye, Pause, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { PolicyView } from "@/server/policies/policy-view";
import { describePolicy } from "./wording";

export function PolicySentence({ policy }: { policy: PolicyView }): ReactNode {
  return (
    <p className="max-w-3xl leading-6 wrap-anywhere text-soft">
      {describePolicy(policy).map((part, at) =>
        typeof part === "string" ? (
          part
        ) : (
          <code key={at} className="rounded border bg-sunken px-1 py-px font-mono text-[13px] text-ink">
            {part.code}
          </code>
        ),
      )}
    </p>
  );
}

export function ModeBadge({ policy: { mode, paused } }: { policy: PolicyView }): ReactNode {
  if (paused)
    return (
      <Badge tone="warning" icon={Pause}>
        Paused
      </Badge>
    );
  if (mode === "preview")
    return (
      <Badge tone="info" icon={Eye}>
        Preview
      </Badge>
    );
  return (
    <Badge tone="good" icon={Zap}>
      Enforcing
    </Badge>
  );
}
