import {
  Anchor,
  BellRing,
  CircleCheck,
  CircleSlash,
  Clock,
  ClipboardCopy,
  LockOpen,
  MailWarning,
  Send,
  TimerOff,
  Undo2,
} from "lucide-react";
import type { BadgeLook } from "@/components/ui/badge";
import type { Channel } from "@/server/integrations/outbox/outbox";
import type { Answer } from "@/server/model/owner";
import type { QuestionState } from "@/server/views/question-view";

export const QUESTION_LOOKS: Record<QuestionState, BadgeLook> = {
  "not-sent": { label: "To pass on", tone: "warning", icon: ClipboardCopy },
  sending: { label: "Sending", tone: "info", icon: Send },
  undelivered: { label: "Not delivered", tone: "danger", icon: MailWarning },
  waiting: { label: "Waiting", tone: "info", icon: Clock },
  answered: { label: "Answered", tone: "good", icon: CircleCheck },
  silent: { label: "Deadline passed", tone: "neutral", icon: TimerOff },
  notified: { label: "Notified", tone: "neutral", icon: BellRing },
  withdrawn: { label: "Withdrawn", tone: "quiet", icon: Undo2 },
  ended: { label: "Ended", tone: "quiet", icon: CircleSlash },
};

export const ANSWER_LOOKS: Record<Answer["choice"], BadgeLook> = {
  keep: { label: "Kept", tone: "good", icon: Anchor },
  release: { label: "Released", tone: "orphan", icon: LockOpen },
};

export const CHANNEL_NAMES: Record<Channel, string> = { webhook: "Chat", email: "E-mail" };

/** Someone with no role gets no live updates, and a deadline passes with none. */
export const POLL_MS = 15_000;
