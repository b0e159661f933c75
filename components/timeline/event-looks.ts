import {
  CirclePause,
  CirclePlay,
  Eye,
  Link2,
  Link2Off,
  Maximize2,
  Plug,
  Plus,
  ShieldHalf,
  SlidersHorizontal,
  Trash2,
  Unplug,
} from "lucide-react";
import type { BadgeLook } from "@/components/ui/badge";
import type { EventType } from "@/server/timeline/read/events";

/** Colour is kept for what bears on whether the data survives. */
export const EVENT_LOOKS: Record<EventType, BadgeLook> = {
  created: { label: "Created", tone: "neutral", icon: Plus },
  "first-seen": { label: "First seen", tone: "quiet", icon: Eye },
  bound: { label: "Bound", tone: "neutral", icon: Link2 },
  "first-mounted": { label: "First mounted", tone: "neutral", icon: CirclePlay },
  mounted: { label: "Mounted", tone: "neutral", icon: CirclePlay },
  unmounted: { label: "Unmounted", tone: "neutral", icon: CirclePause },
  attached: { label: "Attached", tone: "neutral", icon: Plug },
  detached: { label: "Detached", tone: "neutral", icon: Unplug },
  "resize-requested": { label: "Resize requested", tone: "neutral", icon: Maximize2 },
  resized: { label: "Resized", tone: "neutral", icon: Maximize2 },
  "class-requested": { label: "Attributes requested", tone: "neutral", icon: SlidersHorizontal },
  "class-changed": { label: "Class or type changed", tone: "neutral", icon: SlidersHorizontal },
  "policy-changed": { label: "Reclaim policy changed", tone: "warning", icon: ShieldHalf },
  released: { label: "Released", tone: "warning", icon: Link2Off },
  deleted: { label: "Deleted", tone: "danger", icon: Trash2 },
};
