import { quote } from "shlex";
import type { Inventory } from "@/server/inventory/inventory";
import { landmarksIn, refOfLandmark } from "@/server/model/identity";
import { clusterRef } from "@/server/model/kubernetes/cluster";
import { describeVolume } from "@/server/model/named-volume";
import { describeStanding } from "@/server/model/owner-words";
import { undoTextsOf, type Plan, type Step } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { capitalize, listOf, sentences } from "@/server/model/words";
import { shellTestOf } from "./judge";
import { comment, ONLY_A_NOTE } from "./shell/command";
import { kubectlFor, testField } from "./shell/kubectl";

const PRELUDE = `set -euo pipefail

stop() { printf 'Stopped: %s\\n' "$1" >&2; exit 1; }

# confirm PROMPT EXPECTED
confirm() {
  printf '%s\\nType %s to go on: ' "$1" "$2" >&2
  IFS= read -r typed || stop 'nothing was typed.'
  [ "$typed" = "$2" ] || stop 'that did not match.'
}

# await SECONDS WHAT: asks the function is_done until it succeeds.
await() {
  local deadline=$((SECONDS + $1))
  until is_done; do
    [ "$SECONDS" -lt "$deadline" ] || stop "waited $1 s for $2."
    sleep 1
  done
}`;

/** A script undoes nothing by itself. It keeps the list of what a run would, and prints it if it stops. */
const LEFT_TO_UNDO = `left=()
trap '[ $? = 0 ] || [ \${#left[@]} = 0 ] || printf "%s\\n" "Put these back by hand, in this order:" "\${left[@]}" >&2' EXIT`;

function askPerson(text: string): string {
  return `confirm ${quote(text)} yes`;
}

/** A delete can send no precondition but the UID, and a patch cannot test for absence, so these are read first. */
function expectationLines({ act }: Step, inventory: Inventory): string[] {
  if (act?.type !== "delete" && act?.type !== "patch") return [];
  const expect = (act.expect ?? []).filter(({ value }) => value === null || typeof value !== "object");
  return expect.map((expectation) => {
    const test = testField(kubectlFor(inventory, act.target.source), act.target, expectation);
    return `{ ${test}; } || stop ${quote(`${expectation.path.at(-1)} of ${describeRef(act.target)} has changed.`)}`;
  });
}

function isByHand({ act, select, repair, command }: Step): boolean {
  if (act?.type === "manual" || (repair && command === comment(repair.text))) return true;
  const onlyComments = command.split("\n").every((line) => line.startsWith("#"));
  const onlyNotes = act?.type === "remember" || command.startsWith(ONLY_A_NOTE);
  return onlyComments && !onlyNotes && (select !== undefined || act !== null);
}

const hasUndos = ({ steps }: Pick<Plan, "steps">): boolean => steps.some((step) => undoTextsOf(step).length > 0);

/** Said before anything is stopped, since half-way through is too late to learn it. */
function limitsOf({ steps }: Plan): string {
  const manual = steps.flatMap((step, i) => (isByHand(step) ? `${i + 1}` : []));
  return sentences(
    hasUndos({ steps })
      ? "Unlike a run, this script puts nothing back if it stops. It only prints what is left to undo."
      : undefined,
    steps.some(({ meanwhile = [] }) => meanwhile.length > 0)
      ? "It looks before each step, and does not watch while one is at work."
      : undefined,
    manual.length > 0
      ? `You must do step${manual.length > 1 ? "s" : ""} ${listOf(manual, Infinity)} yourself, so read that far first.`
      : undefined,
  );
}

function stepLines(step: Step, position: number, inventory: Inventory): string[] {
  const before = [...step.preconditions, ...(step.meanwhile ?? [])].map((check) => {
    const test = shellTestOf(check, inventory);
    return test
      ? `{ ${test}; } || stop ${quote(`this no longer holds: ${check.text}`)}`
      : askPerson(`Check that this still holds: ${check.text}`);
  });
  const tests = step.done.map((check) => ({ check, test: shellTestOf(check, inventory) }));
  const automatic = tests.flatMap(({ test }) => test ?? []);
  const wait = `await ${step.deadlineSeconds} ${quote(step.waitsFor)}`;
  const undos = undoTextsOf(step).map((text) => quote(`- ${text}`));
  return [
    "",
    comment(`${position}. ${step.title}${step.destroysData ? " (destroys data)" : ""}`),
    comment(step.reason),
    `printf '%s\\n' ${quote(`${position}. ${step.title}`)}`,
    ...before,
    ...expectationLines(step, inventory),
    ...(undos.length > 0 ? [`left=(${undos.join(" ")} \${left[@]+"\${left[@]}"})`] : []),
    ...(isByHand(step) ? [askPerson(`Do this by hand: ${step.title}\n${step.command}`)] : [step.command]),
    ...(step.commits ? ["left=()"] : []),
    ...(automatic.length > 0 ? [`is_done() { ${automatic.join(" && ")}; }`, wait] : []),
    ...(automatic.length > 0 && step.settleSeconds ? [`sleep ${step.settleSeconds}`, wait] : []),
    ...tests.flatMap(({ check, test }) => (test ? [] : askPerson(`Wait until this is so: ${check.text}`))),
  ];
}

function ownerLines({ volumes = [] }: Plan): string[] {
  return volumes.flatMap((volume) => {
    const { name, standing } = volume.owner ?? {};
    const whose = `${capitalize(describeVolume(volume))} belongs to ${name}.`;
    return name === undefined ? [] : sentences(whose, standing && describeStanding(standing));
  });
}

/** The plan as a bash script that pins each cluster, sends UID preconditions, waits, and stops on the first error. */
export function scriptFor(plan: Plan, inventory: Inventory): string {
  // A cloud account has no kube-system to ask for. Its commands name their disks by id.
  const clusters = Object.entries(plan.identities).filter(([source]) => inventory.source(source)?.system !== "cloud");
  const pins = clusters.map(([source, identity]) => {
    const landmarks = landmarksIn(identity).map((each) => ({ ...refOfLandmark(source, each), uid: each.uid }));
    const test = (landmarks.length > 0 ? landmarks : [{ ...clusterRef(source), uid: identity }])
      .map((ref) => testField(kubectlFor(inventory, source), ref, { path: ["metadata", "uid"], value: ref.uid }))
      .join(" && ");
    return `{ ${test}; } || stop ${quote(`this is not the cluster that the plan was made for (${source}).`)}`;
  });
  const limits = limitsOf(plan);
  return [
    "#!/usr/bin/env bash",
    comment(`${plan.title}\n${plan.summary}\n${plan.undo.text}`),
    comment(`Unberth plan ${plan.id}, made at ${new Date(plan.createdAt).toISOString()}.`),
    ...ownerLines(plan).map(comment),
    comment(
      "It checks less than a run does: pods are looked at again, other holders are not. It leaves no audit trail.",
    ),
    PRELUDE,
    ...(hasUndos(plan) ? [LEFT_TO_UNDO] : []),
    ...(limits ? [`printf '%s\\n' ${quote(limits)} >&2`] : []),
    "",
    ...plan.blockers.flatMap(({ message, onlyForRuns }) => (onlyForRuns ? [] : `stop ${quote(message)}`)),
    ...pins,
    ...plan.confirmations.map(({ prompt, expected }) => `confirm ${quote(prompt)} ${quote(expected)}`),
    ...plan.steps.flatMap((step, i) => stepLines(step, i + 1, inventory)),
    "",
    "echo Done.",
    "",
  ].join("\n");
}
