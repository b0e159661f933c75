import type { Coverage, Kind } from "@/server/model/fact";
import { SYNCING } from "@/server/model/fact";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { coverageOfNamespaces } from "@/server/model/namespace-scope";
import type { WatchSink } from "./reflector";

/** Splits one kind's sink among namespaces, so that each replaces only its own objects and answers only for itself. */
export function sinksByNamespace(
  kind: Kind,
  namespaces: readonly string[],
  whole: WatchSink<KubeObject>,
): Map<string, WatchSink<KubeObject>> {
  const coverages = new Map<string, Coverage>(namespaces.map((namespace) => [namespace, SYNCING]));

  function sinkFor(namespace: string): WatchSink<KubeObject> {
    let names = new Set<string>();
    const place = kind.namespaced ? namespace : undefined;
    return {
      convert: (raw, resource) => whole.convert(raw, resource),
      put(fact, watched) {
        names.add(fact.name);
        whole.put(fact, watched);
      },
      remove(raw, watched) {
        names.delete(raw.metadata.name);
        whole.remove(raw, watched);
      },
      replace(facts) {
        const staying = new Set(facts.map(({ name }) => name));
        for (const name of names) if (!staying.has(name)) whole.remove({ metadata: { namespace: place, name } });
        names = staying;
        for (const fact of facts) whole.put(fact);
      },
      cover(coverage) {
        whole.cover(coverageOfNamespaces(kind, coverages.set(namespace, coverage)));
      },
    };
  }

  return new Map(namespaces.map((namespace) => [namespace, sinkFor(namespace)]));
}
