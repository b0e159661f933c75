import { Pause, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { TimeAgo } from "@/components/ui/values";
import type { PolicyPause } from "@/server/model/policy";
import type { PolicyView } from "@/server/policies/policy-view";

const CAUSES: Record<PolicyPause["cause"], string> = {
  jump: "It paused itself, because it suddenly matched many more volumes",
  restored: "It paused itself, because someone restored a volume",
  person: "It was paused by hand",
};

/** Why a policy does nothing just now, and what is amiss in its setup. */
export function Notices({ policy: { mode, paused, heldBack, warnings, partial } }: { policy: PolicyView }): ReactNode {
  return (
    <>
      {paused && (
        <Callout tone="warning" icon={Pause} title={paused.by ? `Paused by ${paused.by}` : CAUSES[paused.cause]}>
          <p>{paused.why}</p>
          <p className="text-[13px]">
            Paused <TimeAgo at={paused.at} />. It does nothing, purges included, until an operator resumes it.
          </p>
        </Callout>
      )}
      {heldBack && mode === "enforce" && (
        <Callout tone="info" title="It does nothing for now">
          {heldBack}
        </Callout>
      )}
      {warnings.map((warning) => (
        <p key={warning} className="flex gap-2 text-[13px] wrap-anywhere text-soft">
          <TriangleAlert className="mt-0.5 size-3.5 text-warning" />
          {warning}
        </p>
      ))}
      {partial && (
        <p className="text-[13px] text-dim">
          Only your volumes are counted here. The policy may also cover volumes that you cannot see.
        </p>
      )}
    </>
  );
}
