import type { JsonObject } from "./json";
import type { Ref } from "./ref";
import { SECOND } from "./words";

/** How often a watch period that is still going on has its end moved up. */
export const WATCH_NOTED_EVERY_MS = 30 * SECOND;

/** Of mounts, unmounts, attaches and detaches, a volume keeps this many each, beside its first mount and attach. */
export const LATEST_USES_KEPT = 5;

export const TIMELINE_EVENT_TYPES = [
  "created",
  "bound",
  "first-mounted",
  "mounted",
  "unmounted",
  "attached",
  "detached",
  "resize-requested",
  "resized",
  "class-requested",
  "class-changed",
  "policy-changed",
  "released",
  "deleted",
] as const;
export type TimelineEventType = (typeof TIMELINE_EVENT_TYPES)[number];

/** Something that happened to a volume, whoever did it. */
export interface TimelineEvent {
  id: string;
  /** The key of its volume's record. */
  volumeKey: string;
  at: number;
  /** Set when it happened while we were not watching: some time between this and `at`. */
  notBefore?: number;
  type: TimelineEventType;
  /** The link that it happened to. */
  target: Ref;
  /** The pod, node, claim or PV on the other side. */
  other?: Ref;
  /** As they are shown: "10 GiB", "Retain", a class's name. Absent where there was, or is, none. */
  from?: string;
  to?: string;
  /** What `from` and `to` name, in a change of class. */
  classKind?: "StorageClass" | "VolumeAttributesClass" | "disk type";
  /** The field manager that wrote the change, where that is on record. */
  manager?: string;
}

/** What is kept of a volume, through the loss of its links one by one. */
export interface RecordedVolume {
  /** Every id that its page has had, oldest first. */
  ids: string[];
  /** Every claim, PV, backend object and disk that it has had, with their UIDs. */
  links: Ref[];
  /** Its latest claim. */
  claim: Ref | null;
  pv: string | null;
  /** The disk's id, or the handle by which its driver knows it. */
  diskId: string | null;
  driver: string | null;
  reclaimPolicy: string | null;
  storageClass: string | null;
  bytes: number | null;
  owner: string | null;
  /** Of its oldest link. A volume that was there before we first looked has this, and no `created` event. */
  createdAt: number | null;
  firstSeenAt: number;
}

export interface RecordedManifest {
  /** With secret values left out. */
  manifest: JsonObject;
  /** When the object was like this. */
  at: number;
  /** False only for the whole object as it was deleted. Otherwise its labels, annotations and status may have differed. */
  partial: boolean;
}

/** Of a volume's latest claim and latest PV. */
export interface RecordedManifests {
  claim?: RecordedManifest;
  pv?: RecordedManifest;
}
