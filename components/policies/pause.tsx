"use client";

import { Pause, Play } from "lucide-react";
import { useState, type ReactNode } from "react";
import { toast } from "sonner";
import { useCluster } from "@/components/clusters";
import { useAction } from "@/components/data/hooks";
import { Button } from "@/components/ui/button";
import { ReasonDialog } from "@/components/ui/reason-dialog";
import { pausePolicy, resumePolicy } from "@/server/actions/policies";
import { count } from "@/server/model/words";
import type { InputOf } from "@/server/operations";
import type { PolicyView } from "@/server/policies/policy-view";

function SwitchDialog({ policy, onClose }: { policy: PolicyView; onClose: () => void }): ReactNode {
  const { name, matchesInAll } = policy;
  const { cluster } = useCluster();
  // Fixed on opening: if the policy pauses itself meanwhile, Pause must not turn into Resume under the pointer.
  const [resuming] = useState(policy.paused !== null);
  const write = useAction<InputOf<"policies.pause">, unknown>(resuming ? resumePolicy : pausePolicy, {
    quiet: true,
    onSuccess() {
      toast(`${name} ${resuming ? "has resumed" : "is paused"}`);
      onClose();
    },
  });
  const action = resuming ? "Resume" : "Pause";
  return (
    <ReasonDialog
      title={`${action} ${name}`}
      description={
        resuming
          ? `It matches ${count(matchesInAll, "orphan")} now${cluster ? ", in all clusters together" : ""}. Whatever is due, purges included, starts within a minute.`
          : "It will notify, quarantine and purge nothing until someone resumes it. Runs that have started go on."
      }
      action={action}
      state={write}
      onSubmit={(reason) => write.mutate({ name, reason })}
      onClose={onClose}
    />
  );
}

/** Pauses a policy, or resumes one that is paused. */
export function PauseButton({ policy, size }: { policy: PolicyView; size?: "sm" }): ReactNode {
  const [asking, setAsking] = useState(false);
  const { paused, mode } = policy;
  const idle = !paused && mode === "preview" && "A policy in preview does nothing, so there is nothing to pause.";
  return (
    <>
      <Button
        size={size}
        icon={paused ? Play : Pause}
        disabledReason={policy.cannotControl ?? idle}
        onClick={() => setAsking(true)}
      >
        {paused ? "Resume…" : "Pause…"}
      </Button>
      {asking && <SwitchDialog policy={policy} onClose={() => setAsking(false)} />}
    </>
  );
}
