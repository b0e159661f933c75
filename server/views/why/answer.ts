import { mergeByCause } from "@/server/findings/shared-cause";
import { chainOfObject, isPod, isStorage, isWaiting, type ObjectChain } from "@/server/findings/why/chain";
import { diagnose, type Freely } from "@/server/findings/why/diagnose";
import type { Inventory } from "@/server/inventory/inventory";
import { lastReadingOf } from "@/server/inventory/readings";
import type { Evidence, Finding } from "@/server/model/finding";
import type { KubeObject } from "@/server/model/kubernetes/object";
import type { Pod } from "@/server/model/kubernetes/workloads";
import { refKey, refOf, type Ref } from "@/server/model/ref";
import { formatDuration, listOf, MINUTE, sentences } from "@/server/model/words";
import { linksOf, type Link } from "./links";
import { standingOfPod, standingOfWorkload, titleOf, type Standing, type State } from "./standing";
import { standingOfVolume } from "./use";

/** What `unberth why` says of one object. */
export interface Answer {
  object: Ref;
  state: State;
  summary: string;
  chain: Link[];
  /** The finding that holds it back. In the state `waiting`, the one that will if nothing changes. */
  cause: Finding | null;
  evidence: Evidence[];
  nextStep: string | null;
  /** The other stuck and at-risk findings that name it, or a link of its chain. */
  findings: Finding[];
  /** A sentence for each reason. */
  notLookedAt: string[];
}

export interface Asking {
  inventory: Inventory;
  /** The same facts, with no time allowed before a wait is overdue. */
  impatient: Inventory;
  freely: Freely;
}

function standingOf(chain: ObjectChain, { inventory, freely }: Asking): Standing {
  const { object, volumes } = chain;
  if (isStorage(object) && volumes[0]) return standingOfVolume(object, volumes[0], inventory, freely);
  return isPod(object) ? standingOfPod(object, inventory) : standingOfWorkload(chain, inventory);
}

function leadPod({ pods }: ObjectChain, cause: Finding | undefined): Pod | undefined {
  const named = new Set(cause && [cause.subject, ...cause.related].map(refKey));
  return pods.find((pod) => isWaiting(pod) && named.has(refKey(pod)));
}

function stuckSummary(object: KubeObject, { since }: Finding, inventory: Inventory): string {
  // The cause may be older than the object that has run into it.
  const lasted = since === null ? 0 : inventory.now - Math.max(since, object.createdAt ?? 0);
  return `${titleOf(object)} ${lasted < MINUTE ? "is stuck" : `has been stuck for ${formatDuration(lasted)}`}.`;
}

function earlySummary(object: KubeObject, { settings }: Inventory): string {
  const limit = formatDuration(settings.stuckAfterMs);
  return `${titleOf(object)} is waiting, and is not overdue yet. This may clear by itself: it counts as stuck after ${limit}.`;
}

/** With no reading, a full volume looks like any other. */
function unmeasured({ volumes }: ObjectChain, inventory: Inventory): string[] {
  const names = volumes.flatMap((volume) => {
    const isMounted =
      volume.claim?.spec.volumeMode !== "Block" && volume.users.some(({ state }) => state === "Running");
    return volume.claim && isMounted && !lastReadingOf(volume, inventory) ? volume.claim.name : [];
  });
  if (names.length === 0) return [];
  return [
    `How full ${names.length > 1 ? `PVCs ${listOf(names)} are` : `PVC ${names[0]} is`}: no usage figures were read.`,
  ];
}

export function explain(object: KubeObject, asking: Asking): Answer {
  const { inventory, impatient, freely } = asking;
  const chain = chainOfObject(object, inventory);
  const { causes, others } = diagnose(chain, inventory, freely);
  const likely = causes.length > 0 ? [] : diagnose(chain, impatient, freely).causes;
  const [cause, ...more] = mergeByCause([...causes, ...likely], inventory);
  const findings = [...(causes.length > 0 ? more : []), ...mergeByCause(others, inventory)];
  const links = linksOf(chain, leadPod(chain, cause), inventory);
  if (cause)
    return {
      object: refOf(object),
      state: causes.length > 0 ? "stuck" : "waiting",
      summary: causes.length > 0 ? stuckSummary(object, cause, inventory) : earlySummary(object, inventory),
      chain: links,
      cause,
      evidence: cause.evidence,
      nextStep: cause.nextStep ?? null,
      findings,
      notLookedAt: [],
    };
  const { state, sight, conclusion, evidence, nextStep = null } = standingOf(chain, asking);
  const isClear = findings.length === 0;
  return {
    object: refOf(object),
    state: isClear ? state : "at-risk",
    summary: sentences(sight, isClear ? conclusion : "Its storage needs attention."),
    chain: links,
    cause: null,
    evidence: evidence.map((item) => (item.ref ? { ...item, ref: refOf(item.ref) } : item)),
    nextStep,
    findings,
    notLookedAt: unmeasured(chain, inventory),
  };
}
