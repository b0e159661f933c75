import { pod } from "@/lab/manifests";
import { brokenExpectation, editedValue } from "@/server/model/edits";
import type { Kind } from "@/server/model/fact";
import { Fault } from "@/server/model/fault";
import { valueAt } from "@/server/model/json";
import { ClaimSearches, searchFact } from "@/server/model/kubernetes/search";
import { toFact } from "@/server/sources/kubernetes/prune";
import type { FactSink, Source } from "@/server/sources/source";
import { bound, uidOf, withFields } from "./world";

const hoursAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000).toISOString();
const keyOf = ({ kind, metadata }: any) => `${kind}|${metadata.namespace ?? ""}|${metadata.name}`;

/** Claims, PVs and pods in memory, with a PV controller that releases and a provisioner that deletes. */
export class VolumeCluster {
  private readonly objects = new Map<string, any>();
  private readonly sinks = new Set<FactSink>();
  /** Throws to refuse an act. */
  onAct: (act: any) => unknown = () => {};
  onRenew: () => unknown = () => {};

  constructor(
    readonly id = "lab",
    private readonly identity = "cluster-1",
  ) {}

  /** A bound claim that Kubernetes says has been unused for `idleHours`. With null, nothing says since when. */
  addClaim(key: string, idleHours: number | null, labels: object = {}) {
    const [claim, pv] = bound(key);
    const unused = { type: "Unused", status: "True", lastTransitionTime: hoursAgo(idleHours ?? 0) };
    this.put({ apiVersion: "v1", kind: "Namespace", metadata: { name: claim.metadata.namespace } });
    this.put(withFields(claim, { metadata: { labels }, status: { conditions: idleHours === null ? [] : [unused] } }));
    this.put(pv);
  }

  /** Returns the way to delete the pod. */
  addPod(key: string) {
    const user = withFields(pod(key, { claims: [key.split("/")[1]] }), {
      spec: { nodeName: "node-1" },
      status: { phase: "Running" },
    });
    this.put(user);
    return () => this.remove(user);
  }

  get(kind: string, key: string) {
    const [name, namespace] = key.split("/").reverse();
    return this.objects.get(keyOf({ kind, metadata: { name, namespace } }));
  }

  /** The names of the claims that are left. */
  claims() {
    return this.all("PersistentVolumeClaim").map(({ metadata }) => metadata.name);
  }

  put(manifest: any) {
    const metadata = { resourceVersion: "1", creationTimestamp: hoursAgo(1000), uid: uidOf(manifest) };
    const object = { ...manifest, metadata: { ...metadata, ...manifest.metadata } };
    this.objects.set(keyOf(object), object);
    for (const sink of this.sinks) sink.put(this.factOf(object, this.kindOf(object, sink)));
  }

  remove(object: any) {
    this.objects.delete(keyOf(object));
    for (const sink of this.sinks)
      sink.remove(this.id, this.kindOf(object, sink), object.metadata.namespace, object.metadata.name);
  }

  source(): Source {
    let own: FactSink;
    return {
      id: this.id,
      start: (sink) => {
        this.sinks.add((own = sink));
        const info = { type: "kubernetes", system: "kubernetes", live: true, realm: "main", details: {} } as const;
        sink.describe({ id: this.id, identity: this.identity, ...info });
        for (const object of this.objects.values()) sink.put(this.factOf(object, this.kindOf(object, sink)));
        for (const kind of sink.allKinds()) sink.setCoverage(this.id, kind, { state: "complete" });
      },
      stop: async () => void this.sinks.delete(own),
      onDemand: {
        search: async (namespaces) => (namespaces.forEach((name) => own.put(searchFact(this.id, name))), 60_000),
        renewWatches: async () => void this.onRenew(),
      },
      live: {
        identity: async () => this.identity,
        manifest: async (ref) => structuredClone(this.find(ref) ?? null),
        perform: async (act) => (await this.onAct(act), this.land(act), null),
        read: async ({ kind, namespace, name }) =>
          kind.id === ClaimSearches.id
            ? [searchFact(this.id, namespace!)]
            : this.all(kind.kind)
                .filter(({ metadata }) => (name ?? metadata.name) === metadata.name)
                .filter(({ metadata }) => (namespace ?? metadata.namespace) === metadata.namespace)
                .map((object) => this.factOf(object, kind)),
      },
    };
  }

  private all(kind: string) {
    return [...this.objects.values()].filter((object) => object.kind === kind);
  }

  private kindOf(object: any, sink: FactSink) {
    return sink.allKinds().find(({ kind }) => kind === object.kind)!;
  }

  private factOf(object: any, kind: Kind) {
    return toFact(this.id, kind, object.apiVersion, structuredClone(object));
  }

  private find({ kind, uid }: any) {
    return this.all(kind).find(({ metadata }) => metadata.uid === uid);
  }

  private land(act: any) {
    const object = this.find(act.target);
    const broken = object ? brokenExpectation(act.expect ?? [], (path) => valueAt(object, path)) : "It is gone.";
    if (broken) throw new Fault("stale", broken);
    if (act.type === "delete") this.remove(object);
    else {
      const next = structuredClone(object);
      for (const edit of act.edits) {
        const [parent, field] = [edit.path.slice(0, -1).reduce((at, key) => (at[key] ??= {}), next), edit.path.at(-1)];
        parent[field] = editedValue(edit, parent[field]);
        if (parent[field] == null) delete parent[field];
      }
      this.put(next);
    }
    for (const pv of this.all("PersistentVolume")) {
      if (!pv.spec.claimRef || this.find({ kind: "PersistentVolumeClaim", uid: pv.spec.claimRef.uid })) continue;
      if (pv.spec.persistentVolumeReclaimPolicy === "Delete") this.remove(pv);
      else if (pv.status.phase !== "Released")
        this.put(withFields(pv, { status: { phase: "Released", lastPhaseTransitionTime: hoursAgo(0) } }));
    }
  }
}
