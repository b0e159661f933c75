import { z } from "zod";
import { kindDecisionFor, KindDecisions } from "@/server/inventory/decisions";
import { placeOfNotes } from "@/server/inventory/last-seen";
import { searchStatusOf } from "@/server/inventory/search-status";
import { Fault } from "@/server/model/fault";
import { DEFINITIONS } from "@/server/model/kubernetes/search";
import type { Choice } from "@/server/model/plan";
import { listOf } from "@/server/model/words";
import { noteChoice, rememberStep, wholeSource } from "../parts/remember";
import { commonOptions, definePlaybook } from "../playbook";

const options = commonOptions.extend({
  /** All the kinds that are to be on record, as RBAC spells them. One that is left out is taken back. */
  resources: z.array(z.string().max(320)).max(2000).optional(),
  note: z.string().trim().max(1000).default(""),
});

/** Puts a person's word on the record, that some kinds which we cannot read hold no claims. */
export const settleKind = definePlaybook({
  id: "settle-kind",
  options,
  plan({ target: { source }, options: { resources, note } }, inventory) {
    if (inventory.source(source)?.system !== "kubernetes") throw new Fault("bad-input", `${source} is not a cluster.`);
    const before = kindDecisionFor(source, inventory)?.resources ?? [];
    const unread = searchStatusOf(source, inventory).unread.map(({ resource }) => resource);
    const offered = [...new Set([...unread, ...before])].filter((resource) => resource !== DEFINITIONS).sort();
    const chosen = offered.filter((resource) => (resources ?? before).includes(resource));
    const strange = (resources ?? []).filter((resource) => !offered.includes(resource));
    const added = chosen.filter((resource) => !before.includes(resource));
    const removed = before.filter((resource) => !chosen.includes(resource));

    const choices: Choice[] = [
      {
        type: "many",
        option: "resources",
        label: "Which kinds hold no PVCs?",
        help: "If you are not sure of one, let Unberth read it instead. The Sources page has the RBAC rules.",
        value: chosen,
        values: offered.map((value) => ({ value, label: value })),
      },
      noteChoice(note),
    ];
    const lacking = [
      ...(strange.length > 0
        ? [`Unberth has not failed to read ${listOf(strange)}, so there is nothing to decide.`]
        : []),
      ...(added.length + removed.length > 0 ? [] : ["Choose a kind, or take one back."]),
      ...(note ? [] : ["Say how you know. It goes on the record."]),
    ];
    const changes = [
      ...(added.length > 0 ? [`${listOf(added, added.length)} hold no PVCs`] : []),
      ...(removed.length > 0 ? [`${listOf(removed, removed.length)} may hold PVCs`] : []),
    ];
    const decision = chosen.length > 0 ? { resources: chosen, note, at: inventory.now } : null;
    const details = { title: `Record that ${changes.join(", and that ")}: ${note}`, reason: "They cannot be read." };
    return {
      title: `Say which kinds in ${source} hold no PVCs`,
      summary:
        "Nothing in the cluster changes. Unused PVCs become orphans without these kinds having been searched, and their evidence says so.",
      undo: { possible: true, text: "What is on the record can be taken back from the Sources page." },
      steps:
        lacking.length > 0
          ? []
          : [rememberStep(wholeSource(source), KindDecisions, placeOfNotes(source, inventory), decision, details)],
      blockers: lacking.map((message) => ({ message })),
      choices,
    };
  },
});
