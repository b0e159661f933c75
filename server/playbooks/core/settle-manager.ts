import { z } from "zod";
import { outsideManagersOf } from "@/server/holders/managers";
import { volumeOf } from "@/server/inventory/chains";
import { MANAGER_ANSWERS, managerDecisionKeys, ManagerDecisions } from "@/server/inventory/decisions";
import { probeScope } from "@/server/inventory/scope";
import { landmarksIn } from "@/server/model/identity";
import type { Choice, ChoiceValue } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { noteChoice, rememberStep, wholeSource } from "../parts/remember";
import { commonOptions, definePlaybook, refusal, targetOf } from "../playbook";

const options = commonOptions.extend({
  /** Needed only where a volume has several. */
  manager: z.string().optional(),
  /** `unknown` takes back what was said. */
  answer: z.enum(["", "wanted", "released", "ignored", "unknown"]).default(""),
  scope: z.enum(["all", "volume"]).default("all"),
  note: z.string().trim().max(1000).default(""),
});

function answersFor(all: boolean, settled: boolean): ChoiceValue[] {
  const them = all ? "them" : "it";
  return [
    { value: "wanted", label: `It still wants ${them}`, help: all ? "They count as held." : "It counts as held." },
    {
      value: "released",
      label: `It has finished with ${them}, or is gone`,
      help: all
        ? "Those that nothing else holds become orphans. A volume made after today is not covered."
        : "It becomes an orphan, unless something else holds it.",
    },
    ...(all
      ? [
          {
            value: "ignored",
            label: "It only makes volumes, and never comes back for one",
            help: "Its mark is ignored from now on, on new volumes too.",
          },
        ]
      : []),
    ...(settled ? [{ value: "unknown", label: "Take back what is on the record" }] : []),
  ];
}

/** Puts a person's word on the record, where only a manager's own records say whether it wants its volumes. */
export const settleManager = definePlaybook({
  id: "settle-manager",
  options,
  plan({ target, options: { answer, scope, note, ...given } }, inventory) {
    const fact = targetOf(inventory, target);
    const { value: volume } = probeScope(inventory, () => volumeOf(fact, inventory));
    const managers = volume ? inventory.optional(() => outsideManagersOf(volume, inventory)) : [];
    const manager = managers.find(({ id }) => id === (given.manager ?? id));
    if (!volume || !manager)
      return refusal(`Say who wants ${describeRef(target)}`, {
        message: `It has no mark of ${given.manager ?? "a manager that Unberth cannot ask"}.`,
      });

    const { name } = manager;
    const key = managerDecisionKeys(manager.id, volume, inventory)[scope];
    // A word is kept under the cluster's identity, which may be known only namespace by namespace.
    const isByNamespace = landmarksIn(inventory.source(target.source)?.identity).length > 0;
    const where = isByNamespace ? `namespace ${volume.namespace}` : target.source;
    const what = scope === "all" ? `its volumes in ${where}` : describeRef(volume.head);
    const answers = answersFor(scope === "all", inventory.recall(ManagerDecisions, key) !== undefined);
    const scopes = [
      { value: "all", label: `Every volume that ${name} manages in ${where}` },
      { value: "volume", label: `Only ${describeRef(volume.head)}` },
    ];
    const choices: Choice[] = [
      { type: "one", option: "scope", label: "This applies to", value: scope, values: scopes },
      { type: "one", option: "answer", label: `What do you know of ${name}?`, value: answer, values: answers },
      noteChoice(note),
    ];
    const lacking = [
      ...(answers.some(({ value }) => value === answer) ? [] : ["Choose an answer."]),
      ...(note ? [] : ["Say how you know. It goes on the record."]),
    ];
    const decision = answer === "" || answer === "unknown" ? null : { answer, note, at: inventory.now };
    const title = decision
      ? `Record that ${name} ${MANAGER_ANSWERS[decision.answer]} ${what}: ${note}`
      : `Record that it is not known whether ${name} wants ${what}: ${note}`;
    const about = scope === "all" ? wholeSource(target.source) : volume.head;
    return {
      title: `Say whether ${name} wants ${what}`,
      summary: `${manager.sign} Nothing in the cluster changes. Your answer decides the verdict. Deleting takes a separate plan.`,
      undo: { possible: true, text: "What is on the record can be changed or taken back." },
      steps:
        lacking.length > 0
          ? []
          : [rememberStep(about, ManagerDecisions, key, decision, { title, reason: "The facts alone cannot tell." })],
      blockers: lacking.map((message) => ({ message })),
      choices,
    };
  },
});
