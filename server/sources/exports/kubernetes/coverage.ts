import type { Coverage } from "@/server/model/fact";
import { Namespaces } from "@/server/model/kubernetes/cluster";
import { Claims, PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { qualifiedName } from "@/server/model/ref";
import { MARK_COMPLETE } from "@/server/model/source";
import { listOf } from "@/server/model/words";
import { EXPORT_IN_FULL, type Bundle } from "../bundles/bundle";
import { EXPORT_AGAIN } from "../splitter";
import type { Batch } from "./batches";
import { BundleExtent } from "./bundle-extent";
import { namespaceOf, type Collection } from "./collect";

/** A list that failed without saying of what, as a time-out does. Any kind with no object may be the one. */
const NAMELESS_ERROR = /^(Error from server(?!.*(\bis forbidden|Kind=))|Unable to connect)/;

const EXPORT_ALL = `Export all namespaces (-A) or, if this is all there is, ${MARK_COMPLETE}`;

function isPaged({ batches }: Collection): boolean {
  return [...batches].some(({ fragment }) => fragment === "page");
}

/** What speaks for an export's extent, beside its objects. */
export interface Evidence {
  noise: readonly string[];
  complete: boolean;
  bundles: readonly Bundle[];
}

/** Works out how much of each kind an export holds, from the signs that a narrower command leaves. */
export class CoverageJudge {
  /** Every namespace that the export shows to exist, or to have existed. */
  readonly namespaces: string[];
  /** Those that only a PV's old claim names, and that a bundle's list of all namespaces lacks. */
  readonly gone: string[];
  private readonly spans: Map<Batch, string[]>;
  private readonly pvs: PersistentVolume[];
  private readonly errors: string[];
  private readonly complete: boolean;
  private readonly bundled: BundleExtent | undefined;
  private readonly knowsAllNamespaces: boolean;

  constructor(collections: readonly Collection[], batches: readonly Batch[], { noise, complete, bundles }: Evidence) {
    const collectionOf = (id: string): Collection | undefined => collections.find(({ kind }) => kind.id === id);
    const factsOf = (id: string): PersistentVolume[] => [...(collectionOf(id)?.facts.values() ?? [])];
    this.errors = noise.filter((line) => /^(error|E\d{4} |Unable to connect)/i.test(line));
    this.complete = complete;
    this.bundled = bundles.length > 0 ? new BundleExtent(bundles) : undefined;
    this.pvs = factsOf(PersistentVolumes.id);
    this.spans = new Map(
      batches.map((batch) => [batch, [...new Set(batch.objects.flatMap((object) => namespaceOf(object) ?? []))]]),
    );
    const present = new Set([
      ...[...this.spans.values()].flat(),
      ...factsOf(Namespaces.id).map(({ name }) => name),
      ...(this.bundled?.namespaces ?? []),
    ]);
    this.namespaces = [...new Set([...present, ...this.pvs.flatMap(({ spec }) => spec.claimRef?.namespace ?? [])])];
    const all = collectionOf(Namespaces.id);
    const isSound = all && all.facts.size > 0 && all.defects.length === 0 && !isPaged(all);
    this.knowsAllNamespaces = Boolean(isSound && this.bundled?.hasWhole(Namespaces));
    this.gone = this.knowsAllNamespaces ? this.namespaces.filter((namespace) => !present.has(namespace)) : [];
  }

  /** Undefined for a kind that the export has no trace of. */
  coverageOf(collection: Collection): Coverage | undefined {
    const refused = this.refusal(collection);
    if (refused) return refused;
    const extent = this.extentOf(collection);
    const [defect] = collection.defects;
    if (!defect || !extent) return extent;
    const spoiled = new Set(collection.defects.map(({ namespace }) => namespace));
    const completeIn = spoiled.has(undefined) ? [] : this.readIn(extent).filter((each) => !spoiled.has(each));
    return { state: "partial", reason: defect.problem, fix: this.bundled ? EXPORT_IN_FULL : EXPORT_AGAIN, completeIn };
  }

  /** kubectl goes on after a kind that it could not list, and says so only on standard error. */
  private refusal({ kind, batches }: Collection): Coverage | undefined {
    const mention = new RegExp(`^(error|E\\d{4} ).*\\b(${kind.plural}|Kind=${kind.kind})\\b`, "i");
    const line =
      this.errors.find((text) => mention.test(text) && !/doesn't have a resource type/.test(text)) ??
      (batches.size === 0 ? this.errors.find((text) => NAMELESS_ERROR.test(text)) : undefined);
    if (!line) return undefined;
    const state = /forbidden/i.test(line) ? "forbidden" : "failed";
    return {
      state,
      reason: `The export says: ${line.slice(0, 400)}.`,
      fix: `Export again, as a user who can list ${kind.plural}.`,
    };
  }

  private readIn(coverage: Coverage | undefined): readonly string[] {
    return coverage?.state === "complete" ? this.namespaces : (coverage?.completeIn ?? []);
  }

  private extentOf(collection: Collection): Coverage | undefined {
    if (isPaged(collection))
      return {
        state: "partial",
        reason: "The list is one page of a longer one.",
        fix: "Export it again with no limit.",
      };
    const plain = this.plainExtent(collection);
    const { namespaces, gone, knowsAllNamespaces } = this;
    const extent = this.bundled?.coverageOf(collection, plain, { namespaces, gone, knowsAllNamespaces }) ?? plain;
    const missing = collection.kind.id === Claims.id && !this.complete ? this.missingClaims(collection) : [];
    if (!missing[0] || this.readIn(extent).length === 0) return extent;
    const lacking = new Set(missing.map(({ namespace }) => namespace));
    const completeIn = this.readIn(extent).filter((namespace) => !lacking.has(namespace));
    const reason = `A PV is bound to PVC ${qualifiedName(missing[0])}, which the export lacks.`;
    return { state: "partial", reason, fix: this.bundled ? EXPORT_IN_FULL : EXPORT_ALL, completeIn };
  }

  /** By the lists that are in no bundle, which show their extent only by their objects. */
  private plainExtent({ kind, batches: all }: Collection): Coverage | undefined {
    const batches = [...all].filter(({ bundled }) => !bundled);
    if (batches.length === 0) return undefined;
    if (this.complete) return { state: "complete" };
    const lists = batches.filter(({ fragment }) => fragment !== "single").map((batch) => this.spans.get(batch) ?? []);
    if (lists.length === 0) return { state: "partial", reason: "They were exported one by one.", fix: EXPORT_ALL };
    const read = [...new Set(lists.flat())];
    const wide = this.namespaces.length === 1 || lists.some((span) => span.length > 1);
    if (!kind.namespaced || wide || read.length === this.namespaces.length) return { state: "complete" };
    const reason = `The export seems to cover only ${listOf(read)}.`;
    return { state: "partial", reason, fix: EXPORT_ALL, completeIn: read };
  }

  private missingClaims({ facts }: Collection): { namespace?: string; name: string }[] {
    return this.pvs.flatMap(({ spec: { claimRef }, status }) => {
      const claim = { namespace: claimRef?.namespace, name: claimRef?.name ?? "" };
      return status.phase === "Bound" && claim.name && !facts.has(qualifiedName(claim)) ? claim : [];
    });
  }
}
