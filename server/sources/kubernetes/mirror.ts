import type { Kind } from "@/server/model/fact";
import { Namespaces, OwnerProbes, Warnings } from "@/server/model/kubernetes/cluster";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { ClaimSearches } from "@/server/model/kubernetes/search";
import { Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { BEYOND_NAMESPACES, isReadByNamespace, withinScope } from "@/server/model/namespace-scope";
import type { FactSink } from "../source";
import { InstalledDefinitions } from "./definitions";
import { rbacName } from "./discovery";
import { withWriters } from "./managed-fields";
import { NamespacePoller } from "./namespace-poller";
import { sinksByNamespace } from "./namespace-sinks";
import { OwnerProber } from "./owner-probes";
import { apiKinds, toFact } from "./prune";
import { Reflector, type ReflectorOptions, type WatchSink } from "./reflector";
import { shareParts } from "./share";

/** Keeps a sink equal to one cluster, or to some of its namespaces, for as long as it stays the same cluster. */
export class Mirror {
  readonly owners: OwnerProber;
  readonly definitions: InstalledDefinitions;
  private readonly following: ReflectorOptions;
  private readonly reflectors: Reflector<KubeObject>[] = [];
  private readonly pollers: NamespacePoller[] = [];
  private readonly unreadDependents = new Set([Claims.id, PersistentVolumes.id]);

  constructor(
    private readonly sink: FactSink,
    following: Omit<ReflectorOptions, "whileAbsent">,
  ) {
    this.following = { ...following, whileAbsent: (kind, onAbsent) => this.definitions.whileAbsent(kind, onAbsent) };
    this.owners = new OwnerProber(following.cluster, sink, following.signal);
    for (const kind of apiKinds(sink.allKinds())) this.follow(kind);
    this.definitions = new InstalledDefinitions(this.following, (name) => {
      for (const reflector of this.reflectors) if (rbacName(reflector.kind) === name) reflector.noteInstalled();
    });
  }

  async run(): Promise<void> {
    const { id, namespaces } = this.following.cluster;
    // Each search says for itself what it could not read.
    this.sink.setCoverage(
      id,
      ClaimSearches,
      namespaces ? { ...BEYOND_NAMESPACES, completeIn: namespaces } : { state: "complete" },
    );
    const following = [this.definitions.reflector, ...this.reflectors, ...this.pollers].map((each) => each.run());
    await Promise.all([...following, this.following.once ? undefined : this.owners.keepFresh()]);
  }

  interrupt(reason: unknown): void {
    for (const reflector of [this.definitions.reflector, ...this.reflectors]) reflector.interrupt(reason);
  }

  /** Opens anew each watch that a verdict can rest on. The kinds in `relist`, as RBAC spells them, are listed again. */
  async renew(relist: readonly string[]): Promise<void> {
    const reflectors = [this.definitions.reflector, ...this.reflectors].filter(({ kind }) => kind.id !== Warnings.id);
    await Promise.all([
      ...reflectors.map((reflector) => reflector.renew(relist.includes(rbacName(reflector.kind)))),
      ...this.pollers.map((poller) => poller.poll()),
    ]);
  }

  private follow(kind: Kind): void {
    const { following } = this;
    const [{ namespaces }, whole] = [following.cluster, this.watchSink(kind)];
    if (!namespaces || !isReadByNamespace(kind))
      return void this.reflectors.push(new Reflector(kind, whole, following));
    for (const [namespace, part] of sinksByNamespace(kind, namespaces, whole)) {
      if (kind.id === Namespaces.id) this.pollers.push(new NamespacePoller(namespace, part, following));
      else this.reflectors.push(new Reflector(kind, part, { ...following, namespace }));
    }
  }

  private watchSink(kind: Kind): WatchSink<KubeObject> {
    const { sink } = this;
    const { id: source, namespaces } = this.following.cluster;
    const owners = this.unreadDependents.has(kind.id) ? this.owners : undefined;
    let last: KubeObject | undefined;
    return {
      convert: (raw, { apiVersion }) =>
        (last = shareParts(withWriters(toFact(source, kind, apiVersion, raw), raw.metadata), last)),
      put(fact, watched) {
        sink.put(fact, watched);
        owners?.track(fact);
      },
      remove({ metadata }, watched) {
        sink.remove(source, kind, metadata.namespace, metadata.name, watched);
        owners?.untrack(kind, metadata);
      },
      replace(facts) {
        sink.replace(source, kind, facts);
        owners?.trackOnly(kind, facts);
      },
      cover: (coverage) => {
        sink.setCoverage(source, kind, namespaces ? withinScope(kind, coverage) : coverage);
        if (coverage.state === "syncing") return;
        if (this.unreadDependents.delete(kind.id) && this.unreadDependents.size === 0) void this.finishProbes();
      },
    };
  }

  private async finishProbes(): Promise<void> {
    const { cluster, signal } = this.following;
    await this.owners.settled();
    if (!signal.aborted) this.sink.setCoverage(cluster.id, OwnerProbes, { state: "complete" });
  }
}
