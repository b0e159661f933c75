import {
  Ban,
  Check,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleX,
  Hand,
  Hourglass,
  LoaderCircle,
  Minus,
  RefreshCw,
  TriangleAlert,
  Undo2,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { StateBadge, type BadgeLook } from "@/components/ui/badge";
import { TAKEN_BACK } from "@/server/model/result";
import type { Run, RunStatus, StepProgress } from "@/server/model/run";

export const RUN_LOOKS: Record<RunStatus, BadgeLook> = {
  running: { label: "Running", tone: "info", icon: LoaderCircle, spin: true },
  waiting: { label: "Waiting", tone: "warning", icon: Hourglass },
  succeeded: { label: "Succeeded", tone: "good", icon: CircleCheck },
  failed: { label: "Failed", tone: "danger", icon: CircleX },
  stale: { label: "Stale", tone: "warning", icon: RefreshCw },
  cancelled: { label: "Cancelled", tone: "neutral", icon: Ban },
};

const WAITING: Record<NonNullable<Run["waitingFor"]>, string> = {
  approval: "Waiting for approval",
  person: "Waiting for a person",
  pause: "Paused",
  freeze: "Frozen",
  policy: "Policy paused",
};

const FELL_SHORT: BadgeLook = { label: "Succeeded in part", tone: "warning", icon: TriangleAlert };

const busy = { tone: "info", icon: LoaderCircle, spin: true } as const;

export const UNKNOWN_LOOK: BadgeLook = { label: "Unknown", tone: "warning", icon: CircleHelp };

const STEP_LOOKS: Record<StepProgress["status"], BadgeLook> = {
  pending: { label: "Not started", tone: "quiet", icon: CircleDashed },
  checking: { label: "Checking", ...busy },
  acting: { label: "Acting", ...busy },
  waiting: { label: "Waiting", ...busy },
  "needs-person": { label: "Needs you", tone: "warning", icon: Hand },
  done: { label: "Done", tone: "good", icon: Check },
  failed: { label: "Failed", tone: "danger", icon: X },
  stale: { label: "Stale", tone: "warning", icon: RefreshCw },
  skipped: { label: "Skipped", tone: "quiet", icon: Minus },
};

export function stepLook({ status, note, outcomeUnknown }: StepProgress): BadgeLook {
  if (note === TAKEN_BACK) return { label: "Taken back", tone: "neutral", icon: Undo2 };
  return outcomeUnknown ? { ...UNKNOWN_LOOK, label: "Outcome unknown" } : STEP_LOOKS[status];
}

export function RunBadge({
  run: { status, waitingFor, message },
}: {
  run: Pick<Run, "status" | "waitingFor" | "message">;
}): ReactNode {
  if (status === "succeeded" && message) return <StateBadge look={FELL_SHORT} />;
  const look = RUN_LOOKS[status];
  return <StateBadge look={status === "waiting" && waitingFor ? { ...look, label: WAITING[waitingFor] } : look} />;
}
