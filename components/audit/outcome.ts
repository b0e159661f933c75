import { ArrowRight, ShieldX } from "lucide-react";
import { RUN_LOOKS, UNKNOWN_LOOK } from "@/components/runs/run-status";
import type { BadgeLook } from "@/components/ui/badge";
import type { AuditOutcome } from "@/server/model/audit";

const { succeeded, failed, stale, cancelled } = RUN_LOOKS;

export const OUTCOME_LOOKS: Record<AuditOutcome, BadgeLook> = {
  intended: { label: "Intended", tone: "quiet", icon: ArrowRight },
  succeeded,
  failed,
  refused: { label: "Refused", tone: "warning", icon: ShieldX },
  stale,
  cancelled,
  unknown: UNKNOWN_LOOK,
};
