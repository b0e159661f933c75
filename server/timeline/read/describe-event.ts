import { describeRef, lastPart, type Ref } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import type { EventType, SeenEvent } from "./events";
import { isClaim, isDisk } from "./seen-volume";

function nameOf(ref: Ref): string {
  return describeRef(isDisk(ref) ? { ...ref, name: lastPart(ref.name) } : ref);
}

interface Parts {
  /** The time is that of its oldest link, which need not be the claim. */
  isOfWhole: boolean;
  it: string;
  /** The other side after a preposition, or nothing where it is not known. */
  other: (preposition: string) => string;
  /** " from 10 GiB to 20 GiB". */
  change: string;
  classKind: string;
}

const SENTENCES: Record<EventType, (parts: Parts) => string> = {
  created: ({ it, isOfWhole }) => (isOfWhole ? `the volume of ${it} was created` : `${it} was created`),
  "first-seen": ({ it }) => `Unberth first saw ${it}`,
  bound: ({ it, other }) => `${it} was bound${other("to")}`,
  "first-mounted": ({ it, other }) => `${it} was first mounted${other("by")}`,
  mounted: ({ it, other }) => `${it} was mounted${other("by")}`,
  unmounted: ({ it, other }) => `${it} was unmounted${other("by")}`,
  attached: ({ it, other }) => `${it} was attached${other("to")}`,
  detached: ({ it, other }) => `${it} was detached${other("from")}`,
  "resize-requested": ({ it, change }) => `a resize of ${it} was requested${change && `,${change}`}`,
  resized: ({ it, change }) => `${it} was resized${change}`,
  "class-requested": ({ it, classKind, change }) =>
    `a change of ${classKind} was requested for ${it}${change && `,${change}`}`,
  "class-changed": ({ it, classKind, change }) => `the ${classKind} of ${it} changed${change}`,
  "policy-changed": ({ it, change }) => `the reclaim policy of ${it} changed${change}`,
  released: ({ it, other }) => `${it} was released${other("by")}`,
  deleted: ({ it }) => `${it} was deleted`,
};

export function describeEvent({ type, target, other, from, to, classKind, inferred }: SeenEvent): string {
  const sentence = SENTENCES[type]({
    it: nameOf(target),
    other: (preposition) => (other ? ` ${preposition} ${nameOf(other)}` : ""),
    change: from || to ? ` from ${from ?? "none"} to ${to ?? "none"}` : "",
    classKind: classKind ?? "class",
    isOfWhole: inferred === true && isClaim(target),
  });
  return `${capitalize(sentence)}.`;
}
