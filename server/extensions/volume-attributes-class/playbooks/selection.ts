import type { Inventory } from "@/server/inventory/inventory";
import type { AttributesClass } from "@/server/model/kubernetes/classes";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import type { Choice, ChoiceValue } from "@/server/model/plan";
import { qualifiedName } from "@/server/model/ref";
import { count } from "@/server/model/words";
import { isUnsettled } from "../findings/lookup";
import { classStateOf, NO_CLASS } from "../findings/state";
import { driverOf } from "./preflight";

const MOST_LISTED = 40;
const EVERY_CLAIM = { claims: null, canary: "" };

export interface Filter {
  from?: string;
  namespace?: string;
  /** As `namespace/name`. Null, like none given, takes all. */
  claims?: string[] | null;
  canary?: string;
}

export interface Selected {
  /** The canary first. */
  claims: Claim[];
  /** Those that match, and have a change of their own to resolve first. */
  unsettled: Claim[];
  /** How many could move, were `claims` not given. */
  ready: number;
  choices: Choice[];
}

function classOf(claim: Claim): string {
  return classStateOf(claim).current ?? NO_CLASS;
}

/** `chosen` is listed even with no claim, since a filter that is in force must be seen. */
function tally(claims: readonly Claim[], keyOf: (claim: Claim) => string, chosen?: string): ChoiceValue[] {
  const counts = new Map<string, number>(chosen ? [[chosen, 0]] : []);
  for (const key of claims.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return [...counts.keys()].sort().map((value) => ({
    value,
    label: value === NO_CLASS ? "No VolumeAttributesClass" : value,
    help: count(counts.get(value) ?? 0, "PVC"),
  }));
}

/** The claims that a change to `entered` would take, and the choices that narrow them. */
export function selectClaims(entered: AttributesClass, filter: Filter, inventory: Inventory): Selected {
  const movable = inventory
    .at(entered)
    .list(Claims)
    .filter((claim) => claim.status.phase === "Bound" && claim.deletedAt === null && classOf(claim) !== entered.name)
    .filter((claim) => driverOf(claim, inventory) === entered.driverName);
  const choices: Choice[] = [
    {
      type: "one",
      option: "from",
      label: "PVCs that now have",
      value: filter.from ?? "",
      values: tally(movable, classOf, filter.from),
      resets: { namespace: "", ...EVERY_CLAIM },
    },
  ];
  if (!filter.from) return { claims: [], unsettled: [], ready: 0, choices };

  const onClass = movable.filter((claim) => classOf(claim) === filter.from);
  const namespaces = [
    { value: "", label: "All namespaces" },
    ...tally(onClass, (claim) => claim.namespace ?? "", filter.namespace),
  ];
  choices.push({
    type: "one",
    option: "namespace",
    label: "In",
    value: filter.namespace ?? "",
    values: namespaces,
    resets: EVERY_CLAIM,
  });
  const matching = onClass.filter((claim) => !filter.namespace || claim.namespace === filter.namespace);
  const ready = matching
    .filter((claim) => !isUnsettled(claim))
    .sort((a, b) => qualifiedName(a).localeCompare(qualifiedName(b), "en", { numeric: true }));
  const named = filter.claims && new Set(filter.claims);
  const chosen = ready.filter((claim) => named?.has(qualifiedName(claim)) ?? true);
  const canary = chosen.find((claim) => qualifiedName(claim) === filter.canary) ?? chosen[0];

  const valuesOf = (claims: Claim[]): ChoiceValue[] =>
    claims.map(qualifiedName).map((value) => ({ value, label: value }));
  if (named ? ready.length > 0 : ready.length > 1 && ready.length <= MOST_LISTED)
    choices.push({
      type: "many",
      option: "claims",
      label: "PVCs",
      value: chosen.map(qualifiedName),
      values: valuesOf([...new Set([...ready.slice(0, MOST_LISTED), ...chosen])]),
    });
  if (canary && chosen.length > 1) {
    const values = valuesOf([...new Set([...chosen.slice(0, MOST_LISTED), canary])]);
    choices.push({
      type: "one",
      option: "canary",
      label: "Canary",
      help: "It goes first, alone.",
      value: qualifiedName(canary),
      values,
    });
  }
  return {
    claims: canary ? [canary, ...chosen.filter((claim) => claim !== canary)] : [],
    unsettled: matching.filter(isUnsettled),
    ready: ready.length,
    choices,
  };
}

/** Which filter left no claim. */
export function whyNone({ from, namespace }: Filter, { ready, unsettled }: Selected): string {
  if (!from) return "Choose which PVCs to move.";
  if (ready > 0) return "None of the PVCs that can move is chosen.";
  if (unsettled.length > 0) return "Every PVC that matches has a change to resolve first.";
  return `No PVC ${namespace ? `in ${namespace} ` : ""}${from === NO_CLASS ? "is without a VolumeAttributesClass" : `has VolumeAttributesClass ${from}`}.`;
}
