"use client";

import { Hourglass, Pause, RefreshCw, Snowflake, UserCheck } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useAction, useCannotPlan } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { PolicyLink } from "@/components/plans/policy-link";
import { Button, ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { replanRun } from "@/server/actions/runs";
import { describeResult } from "@/server/model/result";
import { hasEnded } from "@/server/model/run";
import { formatBytes } from "@/server/model/words";
import type { RunView } from "@/server/views/run-view";
import { ApprovalButtons } from "./approval-buttons";
import { RUN_LOOKS } from "./run-status";

const STOPPED = {
  failed: "The run failed",
  stale: "The run stopped, because something that the plan relied on has changed",
  cancelled: "The run was cancelled",
};

function Stopped({ run, status }: { run: RunView; status: keyof typeof STOPPED }): ReactNode {
  const router = useRouter();
  const cannotPlan = useCannotPlan();
  const replan = useAction(replanRun, { onSuccess: ({ id }) => router.push(paths.plan(id)) });
  const result = describeResult(run);
  const action = (
    <Button
      icon={RefreshCw}
      busy={replan.isPending}
      disabledReason={cannotPlan}
      onClick={() => replan.mutate({ id: run.id, limit: 1 })}
    >
      Make a new plan
    </Button>
  );
  return (
    <Callout tone={RUN_LOOKS[status].tone} icon={RUN_LOOKS[status].icon} title={STOPPED[status]} actions={action}>
      {run.message && <p>{run.message}</p>}
      {result && <p className="font-medium text-ink">{result}</p>}
      <p>A new plan starts from where things stand.</p>
    </Callout>
  );
}

function LeftHalfDone({ run: { toPutBack } }: { run: RunView }): ReactNode {
  if (toPutBack.length === 0) return null;
  return (
    <>
      <p>
        Until then, what it has stopped stays down, and what it has made stays. To put that back now, cancel the run:
      </p>
      <ul className="list-disc space-y-0.5 pl-4">
        {toPutBack.map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
    </>
  );
}

function Held({ run }: { run: RunView }): ReactNode {
  const { id, plan, waitingFor, cannotApprove, cancelRequested, pauseRequested } = run;
  const warning = run.toPutBack.length > 0 ? "warning" : undefined;
  if (cancelRequested)
    return (
      <Callout icon={Hourglass} title="Cancelling">
        It stops before its next step. Steps that go together are finished first.
      </Callout>
    );
  if (waitingFor === "approval")
    return (
      <Callout
        tone="warning"
        icon={UserCheck}
        title="A second person must approve this exact plan"
        actions={<ApprovalButtons id={id} planHash={plan.hash} cannotApprove={cannotApprove} />}
      >
        <p>Nothing has been changed yet. {cannotApprove}</p>
      </Callout>
    );
  if (waitingFor === "freeze")
    return (
      <Callout tone={warning ?? "info"} icon={Snowflake} title="Held by the freeze">
        <p>It goes on when the freeze is lifted.</p>
        <LeftHalfDone run={run} />
      </Callout>
    );
  if (waitingFor === "policy" && plan.policy)
    return (
      <Callout icon={Pause} title="Held while its policy is paused">
        It goes on when someone resumes <PolicyLink name={plan.policy.name} />.
      </Callout>
    );
  if (pauseRequested)
    return (
      <Callout tone={warning} icon={Pause} title={waitingFor === "pause" ? "Paused" : "Pausing"}>
        <p>No further step starts until it is resumed.</p>
        <LeftHalfDone run={run} />
      </Callout>
    );
  return null;
}

/** How a run ended, or what holds it up. */
export function RunOutcome({ run }: { run: RunView }): ReactNode {
  const { status, plan } = run;
  if (!hasEnded(run)) return <Held run={run} />;
  if (status === "failed" || status === "stale" || status === "cancelled") return <Stopped run={run} status={status} />;
  if (run.message)
    return (
      <Callout tone="warning" title="The run has ended, but something is left to put right">
        {run.message}
      </Callout>
    );
  return (
    <Callout
      tone="good"
      title={`Every step is done${run.freed.bytes > 0 ? `, and ${formatBytes(run.freed.bytes)} is freed` : ""}`}
      actions={<ButtonLink href={paths.findings()}>Back to findings</ButtonLink>}
    >
      {plan.undo.possible && plan.undo.text}
    </Callout>
  );
}
