import pLimit from "p-limit";
import type { Kind } from "@/server/model/fact";
import { OwnerProbes, type OwnerProbe } from "@/server/model/kubernetes/cluster";
import { groupOf, type KubeObject, type OwnerReference } from "@/server/model/kubernetes/object";
import { kindId, qualifiedName } from "@/server/model/ref";
import { MINUTE } from "@/server/model/words";
import type { FactSink } from "../source";
import type { Cluster } from "./cluster";
import { pause } from "./pacing";
import { annotationsOf } from "./prune";
import { getObject, metadataOnly } from "./reading";

const REFRESH_MS = MINUTE;
const AT_ONCE = 8;

interface Owner {
  reference: OwnerReference;
  namespace: string | undefined;
  dependents: Set<string>;
  gone?: boolean;
}

/** Asks after the owners of claims and PVs whose kind we do not watch. */
export class OwnerProber {
  private readonly owners = new Map<string, Owner>();
  private readonly ownersOf = new Map<string, string[]>();
  private readonly watched: ReadonlySet<string>;
  private readonly limit = pLimit(AT_ONCE);
  private readonly running = new Set<Promise<void>>();

  constructor(
    private readonly cluster: Cluster,
    private readonly sink: FactSink,
    private readonly signal: AbortSignal,
  ) {
    this.watched = new Set(sink.allKinds().map(({ id }) => id));
  }

  track(dependent: KubeObject): void {
    const unwatched = dependent.owners.filter(
      ({ kind, apiVersion }) => !this.watched.has(kindId({ kind, group: groupOf(apiVersion) })),
    );
    const key = dependentKey(dependent, dependent);
    this.release(
      key,
      unwatched.map(({ uid }) => uid),
    );
    for (const reference of unwatched) {
      const known = this.owners.get(reference.uid);
      const owner = known ?? { reference, namespace: dependent.namespace, dependents: new Set<string>() };
      this.owners.set(reference.uid, owner);
      owner.dependents.add(key);
      if (!known) this.refresh(owner);
    }
  }

  untrack(kind: Kind, dependent: { namespace?: string; name: string }): void {
    this.release(dependentKey(kind, dependent), []);
  }

  /** Makes `dependents` all that there is of a kind. */
  trackOnly(kind: Kind, dependents: readonly KubeObject[]): void {
    for (const dependent of dependents) this.track(dependent);
    const staying = new Set(this.ownersOf.size > 0 ? dependents.map((dependent) => dependentKey(kind, dependent)) : []);
    for (const key of this.ownersOf.keys())
      if (key.startsWith(`${kind.kind}|`) && !staying.has(key)) this.release(key, []);
  }

  /** Read now. There is no answer when we may not ask, when asking fails, or when the kind is not served. */
  async probe(uid: string): Promise<OwnerProbe | null> {
    const owner = this.owners.get(uid);
    if (!owner) return null;
    const { client, discovery, id: source } = this.cluster;
    const { kind, apiVersion, name } = owner.reference;
    const call = { headers: metadataOnly("PartialObjectMetadata") };
    const answer = await discovery
      .with({ kind, group: groupOf(apiVersion) }, async (resource) => {
        const found = await getObject(client, resource, { namespace: owner.namespace, name }, call);
        if (found?.metadata.uid !== uid) return { exists: false };
        const { labels = {}, annotations } = found.metadata;
        return { exists: true, metadata: { labels, annotations: annotationsOf(annotations) } };
      })
      .catch(() => null);
    return answer && { source, kind: OwnerProbes.kind, name: uid, uid, createdAt: null, ...answer };
  }

  async settled(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running);
  }

  async keepFresh(): Promise<void> {
    for (await pause(REFRESH_MS, this.signal); !this.signal.aborted; await pause(REFRESH_MS, this.signal)) {
      // A UID never comes back.
      for (const owner of this.owners.values()) if (!owner.gone) this.refresh(owner);
      await this.settled();
    }
  }

  private refresh(owner: Owner): void {
    const { uid } = owner.reference;
    const work = this.limit(async () => {
      const probe = this.signal.aborted ? null : await this.probe(uid);
      if (this.signal.aborted || this.owners.get(uid) !== owner) return;
      owner.gone = probe?.exists === false;
      if (probe) this.sink.put(probe);
      else this.sink.remove(this.cluster.id, OwnerProbes, undefined, uid);
    }).finally(() => this.running.delete(work));
    this.running.add(work);
  }

  /** Ends a dependent's interest in every owner but those in `kept`. */
  private release(key: string, kept: string[]): void {
    for (const uid of this.ownersOf.get(key) ?? []) {
      const dependents = this.owners.get(uid)?.dependents;
      if (kept.includes(uid) || !dependents?.delete(key) || dependents.size > 0) continue;
      this.owners.delete(uid);
      this.sink.remove(this.cluster.id, OwnerProbes, undefined, uid);
    }
    if (kept.length > 0) this.ownersOf.set(key, kept);
    else this.ownersOf.delete(key);
  }
}

function dependentKey({ kind }: { kind: string }, place: { namespace?: string; name: string }): string {
  return `${kind}|${qualifiedName(place)}`;
}
