import { refKey, type Ref } from "@/server/model/ref";
import { LATEST_USES_KEPT, type TimelineEvent, type TimelineEventType } from "@/server/model/timeline";
import { SECOND } from "@/server/model/words";
import type { DeletedPv } from "../leaks";
import type { Draft } from "./link-events";
import { isClaim } from "./traits";
import { merge, type VolumeRecord } from "./volume-record";

export interface PlacedEvent extends TimelineEvent {
  source: string;
  namespace: string | null;
}

export interface When {
  at: number;
  notBefore?: number;
}

const BOUNDED = new Set<TimelineEventType>(["mounted", "unmounted", "attached", "detached"]);
/** Kubernetes keeps whole seconds, so within this our own time is the better one. */
const PROMPT_MS = 2 * SECOND;

/** Every UID and page id that finds a record. */
export function aliasesOf({ volume: { ids, links }, state }: VolumeRecord): string[] {
  const aliases = new Set(ids);
  for (const ref of links) {
    aliases.add(refKey(ref));
    if (ref.uid) aliases.add(ref.uid);
  }
  for (const { gone, vacancies = [] } of state.links) if (gone) for (const alias of vacancies) aliases.add(alias);
  return [...aliases];
}

/** The records that one transaction works on, and all that it will write. It does no I/O. */
export class RecordBatch {
  readonly changed = new Set<VolumeRecord>();
  readonly events = new Map<string, PlacedEvent>();
  /** Each record that was merged away, with the key of the one that took it in, in order. */
  readonly merged: [from: string, to: string][] = [];
  readonly retracted: string[] = [];
  readonly deletedPvs: DeletedPv[] = [];
  /** Its lists are replaced and never changed, so a caller may keep one. */
  private readonly byAlias = new Map<string, VolumeRecord[]>();

  constructor(records: readonly VolumeRecord[] = []) {
    for (const record of records) this.index(record);
  }

  find(alias: string | undefined): VolumeRecord[] {
    return this.byAlias.get(alias ?? "") ?? [];
  }

  /** For a change that may have given it another alias. For any other, add it to `changed`. */
  save(record: VolumeRecord): void {
    this.changed.add(record);
    this.index(record);
  }

  /** `later` is the record of the link nearer the top, which knows the present better. */
  join(kept: VolumeRecord, later: VolumeRecord): VolumeRecord {
    merge(kept, later);
    for (const alias of aliasesOf(later))
      this.byAlias.set(
        alias,
        this.find(alias).filter((each) => each !== later),
      );
    this.changed.delete(later);
    this.merged.push([later.key, kept.key]);
    this.save(kept);
    return kept;
  }

  add(record: VolumeRecord, { at: own, ...draft }: Draft, { at, notBefore }: When): PlacedEvent {
    const { key, state } = record;
    const isOwnBetter =
      own !== undefined && (draft.type === "created" || notBefore !== undefined || at - own > PROMPT_MS);
    // What is seen within one millisecond keeps its order.
    const next = at <= state.lastEventAt && state.lastEventAt - at < SECOND ? state.lastEventAt + 1 : at;
    const when = isOwnBetter ? { at: own } : { at: next, notBefore };
    state.lastEventAt = Math.max(state.lastEventAt, when.at);

    let [id, { type }] = [`${key}:${String(++state.events).padStart(6, "0")}`, draft];
    if (BOUNDED.has(type)) {
      const count = (state.uses[type] = (state.uses[type] ?? 0) + 1);
      const isFirst = count === 1 && (type === "mounted" || type === "attached");
      // The others take turns on a few rows.
      if (!isFirst) id = `${key}:${type}:${count % LATEST_USES_KEPT}`;
      else if (type === "mounted" && state.sawCreation) type = "first-mounted";
    }
    const claim = [draft.target, draft.other].find((ref): ref is Ref => ref !== undefined && isClaim(ref));
    const place = { source: record.source, namespace: claim?.namespace ?? record.namespace };
    const event = { ...draft, ...when, ...place, id, type, volumeKey: key };
    this.events.set(id, event);
    return event;
  }

  retract(eventId: string): void {
    if (!this.events.delete(eventId)) this.retracted.push(eventId);
  }

  private index(record: VolumeRecord): void {
    for (const alias of aliasesOf(record)) {
      const found = this.find(alias);
      if (!found.includes(record)) this.byAlias.set(alias, found.concat(record));
    }
  }
}
