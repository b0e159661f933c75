import type { Inventory } from "@/server/inventory/inventory";
import type { Act } from "@/server/model/act";
import { Fault } from "@/server/model/fault";
import type { Check, Judgement, Selection } from "@/server/model/plan";
import { argumentsOf, met, storable } from "./check";
import { playbookSets } from "./index";

const checks = new Map(playbookSets.flatMap((set) => set.checks ?? []).map((check) => [check.type, check]));
const selections = new Map(
  playbookSets.flatMap((set) => set.selections ?? []).map((selection) => [selection.type, selection]),
);

function known<T>(definitions: ReadonlyMap<string, T>, type: string): T {
  const definition = definitions.get(type);
  if (!definition) throw new Fault("blocked", `The plan uses "${type}", which this version of Unberth does not know.`);
  return definition;
}

function answer({ type, args }: Check, inventory: Inventory): Judgement {
  const definition = known(checks, type);
  return definition.judge(argumentsOf(definition, args), inventory);
}

/** A shell test that succeeds when the check is met, where it has one. */
export function shellTestOf({ type, args }: Check, kubectl: (source: string) => string): string | null {
  const definition = known(checks, type);
  return definition.shell?.(argumentsOf(definition, args), kubectl) ?? null;
}

/** The worst answer among the checks. The caller must treat any gap in `inventory` as not met. */
export function judge(all: readonly Check[], inventory: Inventory): Judgement {
  const answers = all.map((check) => answer(check, inventory));
  const worst = answers.find(({ state }) => state === "failed") ?? answers.find(({ state }) => state === "pending");
  return worst ?? met(answers.flatMap(({ note }) => note ?? []).join(" ") || undefined);
}

export function select({ type, args }: Selection, inventory: Inventory): Act[] {
  const definition = known(selections, type);
  return storable(definition.select(argumentsOf(definition, args), inventory));
}
