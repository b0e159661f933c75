import type { Fact } from "@/server/model/fact";
import type { Finding } from "@/server/model/finding";
import { describeRef, refKey, refOf } from "@/server/model/ref";
import { saying } from "./wording";

/** Stands for an object on which a rule threw, so that it does not vanish from view. */
export function unjudged(fact: Fact): Finding {
  return {
    id: `unjudged:${refKey(fact)}`,
    rule: "unjudged",
    title: "Could not be checked",
    verdict: "unknown",
    subject: refOf(fact),
    related: [],
    ...saying(describeRef(fact), "could not be checked, so it may have a problem that is not shown."),
    evidence: [
      {
        text: "It, or an object that it names, has a shape that Unberth does not expect. The log has the error.",
        missing: true,
      },
    ],
    remedies: [],
    volumeIds: [],
    bytes: null,
    monthlyCost: null,
    since: null,
  };
}
