import { sha256 } from "@/server/model/hash";
import type { Ref } from "@/server/model/ref";
import type { Cause } from "./causes";
import { describeEvent } from "./describe-event";
import type { EventType, SeenEvent } from "./events";

/** An event as pages and the API give it. */
export interface EventItem {
  id: string;
  type: EventType;
  at: number;
  /** Set when it happened while we were not watching: some time between this and `at`. */
  notBefore: number | null;
  summary: string;
  manager: string | null;
  /** The run of ours that caused it. */
  run: { id: string; who: string } | null;
  /** True for what the volume's record proves, though nobody saw it happen. */
  inferred: boolean;
  source: string;
  namespace: string | null;
  target: Ref;
  other: Ref | null;
  from: string | null;
  to: string | null;
}

export function eventItem(event: SeenEvent, cause: Cause | undefined): EventItem {
  const { type, at, source, namespace, target } = event;
  // A stored id holds the UID of the volume's first claim, which may be another namespace's, and a later mount may reuse it.
  const id = sha256(`${event.id}|${at}`).slice(0, 24);
  const { notBefore = null, manager = null, other = null, from = null, to = null, inferred = false } = event;
  const run = cause ? { id: cause.id, who: cause.who } : null;
  const summary = describeEvent(event);
  return { id, type, at, notBefore, summary, manager, run, inferred, source, namespace, target, other, from, to };
}
