import type { Coverage } from "@/server/model/fact";
import { Namespaces } from "@/server/model/kubernetes/cluster";
import { Claims, PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { qualifiedName } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { EXPORT_AGAIN } from "../splitter";
import type { Batch } from "./batches";
import { namespaceOf, type Collection } from "./collect";

/** A list that failed without saying of what, as a time-out does. Any kind with no object may be the one. */
const NAMELESS_ERROR = /^(Error from server(?!.*(\bis forbidden|Kind=))|Unable to connect)/;

const EXPORT_ALL = "Export all namespaces (-A) or, if this is all there is, mark the export as complete (--complete).";

/** Works out how much of each kind an export holds, from the signs that a narrower command leaves. */
export class CoverageJudge {
  private readonly spans: Map<Batch, string[]>;
  /** Every namespace that the export shows to exist, or to have existed. */
  readonly namespaces: string[];
  private readonly pvs: PersistentVolume[];

  constructor(
    collections: readonly Collection[],
    batches: readonly Batch[],
    private readonly noise: readonly string[],
    private readonly complete: boolean,
  ) {
    const factsOf = (id: string): PersistentVolume[] => [
      ...(collections.find(({ kind }) => kind.id === id)?.facts.values() ?? []),
    ];
    this.pvs = factsOf(PersistentVolumes.id);
    this.spans = new Map(
      batches.map((batch) => [batch, [...new Set(batch.objects.flatMap((object) => namespaceOf(object) ?? []))]]),
    );
    const named = [
      ...factsOf(Namespaces.id).map(({ name }) => name),
      ...this.pvs.flatMap(({ spec }) => spec.claimRef?.namespace ?? []),
    ];
    this.namespaces = [...new Set([...[...this.spans.values()].flat(), ...named])];
  }

  /** Undefined for a kind that the export has no trace of. */
  coverageOf(collection: Collection): Coverage | undefined {
    const refused = this.refusal(collection);
    if (refused) return refused;
    if (collection.batches.size === 0) return undefined;
    const narrowed = this.narrowing(collection);
    const [defect] = collection.defects;
    if (!defect) return narrowed ?? { state: "complete" };
    const spoiled = new Set(collection.defects.map(({ namespace }) => namespace));
    const sound = spoiled.has(undefined) ? [] : narrowed ? (narrowed.completeIn ?? []) : this.namespaces;
    const completeIn = sound.filter((namespace) => !spoiled.has(namespace));
    return { state: "partial", reason: defect.problem, fix: EXPORT_AGAIN, completeIn };
  }

  /** kubectl goes on after a kind that it could not list, and says so only on standard error. */
  private refusal({ kind, batches }: Collection): Coverage | undefined {
    const mention = new RegExp(`^(error|E\\d{4} ).*\\b(${kind.plural}|Kind=${kind.kind})\\b`, "i");
    const line =
      this.noise.find((text) => mention.test(text) && !/doesn't have a resource type/.test(text)) ??
      (batches.size === 0 ? this.noise.find((text) => NAMELESS_ERROR.test(text)) : undefined);
    if (!line) return undefined;
    const state = /forbidden/i.test(line) ? "forbidden" : "failed";
    return {
      state,
      reason: `The export says: ${line.slice(0, 400)}.`,
      fix: `Export again, as a user who can list ${kind.plural}.`,
    };
  }

  private narrowing(collection: Collection): Extract<Coverage, { reason: string }> | undefined {
    const batches = [...collection.batches];
    if (batches.some(({ fragment }) => fragment === "page"))
      return {
        state: "partial",
        reason: "The list is one page of a longer one.",
        fix: "Export it again with no limit.",
      };
    if (this.complete) return undefined;
    const lists = batches.filter(({ fragment }) => fragment !== "single").map((batch) => this.spans.get(batch) ?? []);
    if (lists.length === 0) return { state: "partial", reason: "They were exported one by one.", fix: EXPORT_ALL };
    if (!collection.kind.namespaced) return undefined;

    const wide = this.namespaces.length === 1 || lists.some((span) => span.length > 1);
    const read = wide ? this.namespaces : [...new Set(lists.flat())];
    const missing = collection.kind.id === Claims.id ? this.missingClaims(collection) : [];
    const completeIn = read.filter((namespace) => !missing.some((claim) => claim.namespace === namespace));
    if (missing[0]) {
      const reason = `A PV is bound to claim ${qualifiedName(missing[0])}, which the export lacks.`;
      return { state: "partial", reason, fix: EXPORT_ALL, completeIn };
    }
    if (completeIn.length === this.namespaces.length) return undefined;
    return { state: "partial", reason: `The export seems to cover only ${listOf(read)}.`, fix: EXPORT_ALL, completeIn };
  }

  private missingClaims({ facts }: Collection): { namespace?: string; name: string }[] {
    return this.pvs.flatMap(({ spec: { claimRef }, status }) => {
      const claim = { namespace: claimRef?.namespace, name: claimRef?.name ?? "" };
      return status.phase === "Bound" && claim.name && !facts.has(qualifiedName(claim)) ? claim : [];
    });
  }
}
