import type { AuditEntry } from "@/server/model/audit";
import { refKey, type Ref } from "@/server/model/ref";
import { HOUR, MINUTE, SECOND } from "@/server/model/words";
import { depthOf, type EventType, type SeenEvent } from "./events";
import { isClaim, type SeenVolume } from "./seen-volume";

/** What the API server makes of our User-Agent. */
const OUR_MANAGER = "unberth";
/** Kubernetes' times are whole seconds, on another clock. */
const CLOCK_SKEW = 5 * SECOND;
const DELETES = ["act.delete", "act.delete-disk"];

/** The run of ours that brought an event about. */
export interface Cause {
  id: string;
  who: string;
  /** When it set out to. */
  at: number;
}

/** The intents that no failure followed. */
function carriedOut(entries: readonly AuditEntry[]): AuditEntry[] {
  const open = new Map<string, AuditEntry>();
  for (const entry of entries.toSorted((a, b) => a.sequence - b.sequence)) {
    const { runId, stepId, action, target, outcome } = entry;
    if (!runId || !target || !action.startsWith("act.")) continue;
    const act = [runId, stepId, action, refKey(target)].join("|");
    if (outcome === "intended") open.set(act, entry);
    else if (outcome !== "succeeded" && outcome !== "unknown") open.delete(act);
  }
  return [...open.values()];
}

function isSame(a: Ref | undefined, b: Ref | undefined): boolean {
  if (!a || !b) return false;
  return a.uid && b.uid ? a.uid === b.uid : refKey(a) === refKey(b);
}

/**
 * Which of a volume's events our own runs caused, by event id. To take an outsider's act for ours would mislead an
 * auditor more than the reverse, so each needs an act on that very object, or on the one that it must follow from.
 */
export function causesOf(
  { reclaimPolicy, links }: SeenVolume,
  events: readonly SeenEvent[],
  entries: readonly AuditEntry[],
): Map<string, Cause> {
  const acts = carriedOut(entries);
  /** A create names no UID, so it must be told from the making of an earlier object of that name. */
  const predates = ({ uid }: Ref, { action, at }: AuditEntry): boolean =>
    action === "act.create" &&
    uid !== undefined &&
    (events.some((each) => each.type === "deleted" && each.target.uid === uid && each.at <= at) ||
      acts.some((each) => each.target?.uid === uid && each.at < at));

  function actBehind(event: SeenEvent): AuditEntry | undefined {
    const { type, target, other, manager, at, notBefore = at, to } = event;
    const latest = (actions: string[], on: (ref: Ref) => boolean, within: number): AuditEntry | undefined => {
      const near = acts
        .filter((act) => actions.includes(act.action) && act.target && on(act.target) && act.at >= notBefore - within)
        .filter((act) => ![target, other].some((ref) => ref && isSame(ref, act.target) && predates(ref, act)));
      return near.findLast((act) => act.at <= at) ?? near.find((act) => act.at <= at + CLOCK_SKEW);
    };
    const onTarget = (ref: Ref): boolean => isSame(ref, target);
    const onOther = (ref: Ref): boolean => isSame(ref, other);
    const onLink = (ref: Ref): boolean => links.some((link) => isSame(ref, link));
    const behindRequest = (requested: EventType): AuditEntry | undefined => {
      const request = events.filter((each) => each.type === requested && each.at <= at).sort((a, b) => b.at - a.at)[0];
      return request && request.to === to ? actBehind(request) : undefined;
    };
    const patched = manager === OUR_MANAGER ? latest(["act.patch"], onTarget, MINUTE) : undefined;
    switch (type) {
      case "created":
        return event.inferred || (manager && manager !== OUR_MANAGER)
          ? undefined
          : latest(["act.create"], onTarget, MINUTE);
      case "bound":
        return patched ?? latest(["act.create"], (ref) => onTarget(ref) || onOther(ref), MINUTE);
      case "first-mounted":
      case "mounted":
        return latest(["act.create"], onOther, HOUR);
      case "unmounted":
        return latest(["act.delete", "act.evict"], onOther, HOUR);
      case "detached":
        return (
          latest(["act.detach-disk"], onLink, 10 * MINUTE) ??
          latest(["act.delete"], ({ kind }) => kind === "VolumeAttachment", 10 * MINUTE)
        );
      case "resized":
        return behindRequest("resize-requested");
      case "class-changed":
        return patched ?? behindRequest("class-requested");
      case "released":
        return latest(DELETES, other ? onOther : (ref) => isClaim(ref) && onLink(ref), HOUR);
      case "deleted": {
        const own = latest(DELETES, onTarget, Infinity);
        if (own || reclaimPolicy !== "Delete") return own;
        // With that policy a link follows the one above it, unless someone else chose the policy afterwards.
        const above = latest(DELETES, (ref) => onLink(ref) && depthOf({ target: ref }) < depthOf(event), HOUR);
        const isOverruled = events.some(
          (each) =>
            above &&
            each.type === "policy-changed" &&
            each.at >= above.at - SECOND &&
            each.to === "Delete" &&
            !actBehind(each),
        );
        return isOverruled ? undefined : above;
      }
      default:
        return patched;
    }
  }

  return new Map(
    events.flatMap((event) => {
      const act = acts.length > 0 ? actBehind(event) : undefined;
      return act?.runId ? [[event.id, { id: act.runId, who: act.who, at: act.at }] as const] : [];
    }),
  );
}
