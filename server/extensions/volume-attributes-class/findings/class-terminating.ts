import type { ObjectRule } from "@/server/findings/rule";
import { AttributesClasses, type AttributesClass } from "@/server/model/kubernetes/classes";
import { describeRef } from "@/server/model/ref";
import { capitalize, count, listOf } from "@/server/model/words";
import { holdersOf } from "./holders";

const MOST_NAMED = 20;

export const classTerminating: ObjectRule<AttributesClass> = {
  id: "class-terminating",
  title: "VolumeAttributesClass stuck Terminating",
  kind: AttributesClasses,
  check(attributes, inventory) {
    if (attributes.deletedAt === null || !inventory.isOverdue(attributes.deletedAt)) return null;
    const holders = holdersOf(attributes, inventory);
    const named = holders.slice(0, MOST_NAMED);
    const blockers = holders.length > 0 ? holders.map(({ object }) => describeRef(object)) : attributes.finalizers;
    const pvs = holders.filter(({ type }) => type === "pv").length;
    const counts = [
      ...(holders.length > pvs ? [count(holders.length - pvs, "PVC")] : []),
      ...(pvs > 0 ? [count(pvs, "PV")] : []),
    ];
    const rest = holders.length - named.length;
    return {
      verdict: "stuck",
      consequence: `It cannot finish deleting. ${holders.length > 0 ? `It is still named by ${listOf(counts)}.` : "Its finalizer has not been removed."}`,
      summary: `VolumeAttributesClass ${attributes.name} cannot finish deleting. It is held by ${listOf(blockers)}.`,
      evidence: [
        ...named.map(({ object, how }) => ({ text: `${capitalize(describeRef(object))} ${how}.`, ref: object })),
        ...(rest > 0 ? [{ text: `Its own page lists ${count(rest, "more holder")}.` }] : []),
        { text: `Its finalizers: ${listOf(attributes.finalizers) || "none"}.`, ref: attributes },
      ],
      related: named.map(({ object }) => object),
      remedies: [{ playbook: "unblock-delete", target: attributes, title: "Unblock the delete" }],
      since: attributes.deletedAt,
    };
  },
};
