import { Disks } from "@/server/model/cloud";
import { sameJson } from "@/server/model/json";
import { Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import type { Policy } from "@/server/model/policy";
import { isUnread, type SourceStatus } from "@/server/model/source";
import { count, formatDuration } from "@/server/model/words";
import type { Db } from "@/server/store/connection";
import { readSetting, writeSetting } from "@/server/store/settings";
import type { Transaction } from "@/server/store/store";
import type { Action } from "./history";
import {
  acceptJump,
  countMatches,
  JUMP_WINDOW_MS,
  NO_BASELINE,
  type Baseline,
  type Census,
  type Counted,
} from "./jump";
import type { Candidate } from "./matcher";
import { pauseIn } from "./pause";
import type { PolicyServices } from "./services";

const CORE_KINDS = new Set([Claims.id, PersistentVolumes.id, Pods.id, Disks.id]);

export const baselineKey = (name: string): string => `policy-baseline.${name}`;

/** The sources whose volumes, and what uses them, are known just now. */
export function sourcesRead(statuses: readonly SourceStatus[]): Set<string> {
  const isRead = ({ state, kinds }: SourceStatus): boolean =>
    state === "ready" || (state === "partial" && !kinds.some((each) => CORE_KINDS.has(each.kind) && isUnread(each)));
  return new Set(statuses.filter(isRead).map(({ id }) => id));
}

export interface Look {
  candidates: readonly Candidate[];
  actions: readonly Action[];
  /** The sources that were read from before the candidates were found until after. */
  read: ReadonlySet<string>;
}

function censusOf({ inventoryService }: PolicyServices, { candidates, read }: Look): Census[] {
  const soon = Date.now() + JUMP_WINDOW_MS;
  // Even those outside `match`, so that an edit which lets one in is a jump, and not a first read.
  const sources = inventoryService.facts.sources().filter(({ live }) => live);
  return sources.map(({ id }) => {
    const unused = candidates.filter(({ entry }) => entry.volume.head.source === id && entry.usage.state !== "held");
    const matching = unused.filter((each) => each.state !== "skipped" && each.dueAt <= soon);
    return { id, isRead: read.has(id), unused: unused.map(({ key }) => key), matching: matching.map(({ key }) => key) };
  });
}

async function recount(services: PolicyServices, db: Db, policy: Policy, look: Look, now: number) {
  const before = (await readSetting<Baseline>(db, baselineKey(policy.name))) ?? NO_BASELINE;
  const tried = new Set(look.actions.flatMap(({ action, volumeKey }) => (action === "quarantine" ? volumeKey : [])));
  const counted: Counted = countMatches(before, censusOf(services, look), tried, now);
  return { ...counted, isChanged: !sameJson(before, counted.baseline) };
}

/** Brings the stored baseline up to date, and pauses the policy on a jump. Gives the matches that are new. */
export async function watchForJump(services: PolicyServices, policy: Policy, look: Look): Promise<Set<string>> {
  const { store } = services;
  if (!(await recount(services, store.db, policy, look, Date.now())).isChanged) return new Set();
  return store.write(async (transaction) => {
    const { db, now } = transaction;
    const { baseline, fresh, jump } = await recount(services, db, policy, look, now);
    await writeSetting(db, baselineKey(policy.name), baseline);
    if (jump) {
      const why = `${count(jump.count, "volume")} came to match within ${formatDuration(JUMP_WINDOW_MS)}, and more than ${jump.limit} is unusual for this policy. Check that their workloads were removed on purpose.`;
      await pauseIn(services, transaction, policy, { cause: "jump", why });
    }
    return fresh;
  });
}

/** What matches now is no jump from here on. */
export async function acceptMatches(
  services: PolicyServices,
  { db, now }: Transaction,
  policy: Policy,
  look: Look,
): Promise<void> {
  const { baseline } = await recount(services, db, policy, look, now);
  const matching = new Set(censusOf(services, look).flatMap((census) => census.matching));
  await writeSetting(db, baselineKey(policy.name), acceptJump(baseline, matching, now));
}
