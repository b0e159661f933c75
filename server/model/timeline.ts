import type { Ref } from "./ref";

export const TIMELINE_EVENT_TYPES = [
  "created",
  "bound",
  "first-mounted",
  "mounted",
  "unmounted",
  "attached",
  "detached",
  "resized",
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
  from?: string;
  to?: string;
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
  createdAt: number | null;
  firstSeenAt: number;
}
