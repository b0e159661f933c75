import type { FactSink, Source } from "@/server/sources/source";
import type { worldOf } from "./world";

/** One source of a world, as a live source of the product that can be read and never changed. */
export function sourceOfWorld({ store }: ReturnType<typeof worldOf>, id = "lab"): Source {
  const info = store.sources().find((each) => each.id === id)!;
  let unsubscribe = () => {};
  function report(sink: FactSink) {
    for (const kind of sink.allKinds().filter(({ system }) => system === info.system)) {
      const gap = store.gap({ source: id, kind });
      sink.replace(id, kind, store.list({ source: id, kind }));
      sink.setCoverage(id, kind, gap ? { state: "forbidden", reason: "Forbidden." } : { state: "complete" });
    }
  }
  return {
    id,
    start(sink) {
      sink.describe(info);
      report(sink);
      unsubscribe = store.subscribe(() => report(sink));
    },
    stop: async () => unsubscribe(),
    live: {
      identity: async () => info.identity ?? id,
      manifest: async () => null,
      perform: () => Promise.reject(new Error("A world takes no acts")),
      read: async (query) =>
        query.name ? [store.get({ ...query, name: query.name }) ?? []].flat() : store.list(query),
    },
  };
}
