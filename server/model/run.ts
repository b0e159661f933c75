import type { Act } from "./act";

export type RunStatus = "running" | "waiting" | "succeeded" | "failed" | "stale" | "cancelled";

export interface StepProgress {
  stepId: string;
  status: "pending" | "checking" | "acting" | "waiting" | "needs-person" | "done" | "failed" | "stale" | "skipped";
  startedAt: number | null;
  endedAt: number | null;
  deadlineAt: number | null;
  /** What it waits for, what changed, or what was seen at the end. */
  note: string | null;
  /** The acts as recorded before they were performed. */
  acts: Act[];
  /** It stopped with an act that was sent, and never seen to succeed or fail. */
  outcomeUnknown: boolean;
}

export interface Run {
  id: string;
  planId: string;
  playbook: string;
  title: string;
  status: RunStatus;
  /** Set while the status is `waiting`, which means that the run waits for people. */
  waitingFor: "approval" | "person" | "pause" | "freeze" | "policy" | null;
  /** Why it stopped or, where it succeeded, what it fell short of. */
  message: string | null;
  reason: string;
  startedBy: string;
  approvedBy: string | null;
  cancelRequested: boolean;
  pauseRequested: boolean;
  startedAt: number;
  endedAt: number | null;
  steps: StepProgress[];
}

export function hasEnded({ status }: Pick<Run, "status">): boolean {
  return status !== "running" && status !== "waiting";
}

export function hasStepEnded({ status }: Pick<StepProgress, "status">): boolean {
  return ["done", "failed", "stale", "skipped"].includes(status);
}
