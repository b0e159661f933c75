import { fitsGlob } from "@/server/inventory/policy-scope";
import type { Policy, PolicyPause } from "@/server/model/policy";
import { hasRoleAt, hasRoleEverywhere, type Principal } from "@/server/model/principal";
import { storageUnder, sumOfStorage } from "@/server/model/result";
import { endedRuns } from "@/server/runs/results/savings";
import { reachOf } from "@/server/store/reach";
import { readSetting } from "@/server/store/settings";
import type { Narrowing } from "@/server/views/narrowing";
import { sumOf, sumOfVolumes, type Sum } from "@/server/views/tally";
import { LAST_LOOK } from "./apply-policies";
import { heldBack } from "./held-back";
import { countsToday } from "./history";
import { readPause } from "./pause";
import type { PolicyRow, PolicyView } from "./policy-view";
import { coversPolicy, matchAsSeenBy, whyCannotControl } from "./reach";
import { listedUnder, listsOf, type Listed } from "./rows";
import type { PolicyServices } from "./services";

const FIRST_ROWS = 20;

const BY_CAUSE: Record<PolicyPause["cause"], string> = {
  jump: "Unusually many volumes came to match at once.",
  restored: "Someone restored a volume that this policy had quarantined.",
  person: "An operator paused it.",
};

/** Its words may count or name volumes that are not the principal's to see. */
export function pauseAsSeenBy(
  principal: Principal,
  policy: Policy,
  { place, ...pause }: PolicyPause,
): Omit<PolicyPause, "place"> {
  const seesAll = place ? hasRoleAt(principal, "viewer", place) : coversPolicy(principal, "viewer", policy);
  return seesAll ? pause : { ...pause, why: BY_CAUSE[pause.cause] };
}

async function savedBy(
  { runs, store }: PolicyServices,
  { name }: Policy,
  principal: Principal,
  only?: Narrowing,
): Promise<Sum> {
  const reach = reachOf(principal, "viewer");
  const id = JSON.stringify(`policy:${name}`);
  const where = { playbook: "delete-orphan", principal: { startsWith: `{"id":${id}` } };
  // A database's match may ignore case, and takes "_" for any character.
  const principals = await store.db.run.groupBy({ by: ["principal"], where });
  const others = principals.flatMap((run) => (run.principal.includes(id) ? [] : run.principal));
  const ended = await endedRuns(runs.services, {
    ...where,
    NOT: { principal: { in: others } },
    ...(reach && { plan: { places: { every: reach } } }),
  });
  const savings = ended.map(({ saved }) => storageUnder(only, saved));
  return sumOf(savings.flatMap((saved) => (saved.length > 0 ? sumOfStorage(saved) : [])));
}

function warningsOn({ inventoryService, outbox, config }: PolicyServices, policy: Policy): string[] {
  const live = inventoryService.facts.sources().filter((source) => source.live);
  const unmatched = (policy.match.sources ?? []).filter((pattern) => !live.some(({ id }) => fitsGlob(id, pattern)));
  const { label, annotation, tag } = config.owners;
  return [
    ...(live.length === 0
      ? ["No live source is connected. A policy takes nothing from an export."]
      : unmatched.map((pattern) => `No live source is called "${pattern}".`)),
    ...(policy.noticeMs > 0 && policy.action === "quarantine" && !(label ?? annotation ?? tag)
      ? ["It gives notice to owners, and no volume has one until owners.label is set."]
      : []),
    ...(policy.mode === "enforce" && outbox.channelsTo(null).length === 0
      ? ["Nobody is told if it pauses. Set webhook or smtp.operators in the config."]
      : []),
  ];
}

/** For a policy that reaches something which the principal may see. */
export async function summaryOf(
  services: PolicyServices,
  policy: Policy,
  principal: Principal,
  only?: Narrowing,
): Promise<PolicyView> {
  const { db } = services.store;
  const { actions, ...all } = await listsOf(services, policy, principal);
  const [planned, skipped] = [listedUnder(only, all.planned), listedUnder(only, all.skipped)];
  const quarantined = listedUnder(only, all.quarantined);
  const [pause, now] = [await readPause(db, policy), Date.now()];
  const due = (next: PolicyRow["next"]): number =>
    [...planned, ...quarantined].filter((each) => each.due && each.next === next).length;
  const first = (list: Listed[]): PolicyRow[] => list.slice(0, FIRST_ROWS).map((each) => each.row());
  return {
    ...policy,
    match: matchAsSeenBy(principal, policy) ?? {},
    paused: pause && pauseAsSeenBy(principal, policy, pause),
    heldBack: await heldBack(services, db),
    cannotControl: services.readOnly ? "This server is read-only." : whyCannotControl(principal, policy),
    partial: !coversPolicy(principal, "viewer", policy),
    warnings: hasRoleEverywhere(principal, "viewer") ? warningsOn(services, policy) : [],
    doneToday: actions.filter((each) => countsToday(policy, each, now) && hasRoleAt(principal, "viewer", each)).length,
    lastLookAt: await readSetting<number>(db, LAST_LOOK),
    matches: sumOfVolumes([...planned, ...skipped].flatMap(({ entry, isMatch }) => (isMatch ? entry : []))),
    matchesInAll: [...all.planned, ...all.skipped].filter(({ isMatch }) => isMatch).length,
    due: { notify: due("notify"), quarantine: due("quarantine"), purge: due("purge") },
    counts: { planned: planned.length, skipped: skipped.length, quarantined: quarantined.length },
    rows: { planned: first(planned), skipped: first(skipped), quarantined: first(quarantined) },
    inBin: sumOfVolumes(quarantined.map(({ entry }) => entry)),
    saved: await savedBy(services, policy, principal, only),
  };
}
