import { continued, OpenWatches, readingAfter, Watches, type Reading } from "@/server/inventory/watch-history";
import { noteOn } from "@/server/model/notes";
import type { worldOf } from "./world";

/** Stands in for a server that watches one place of a world, from now on. */
export function watching(world: ReturnType<typeof worldOf>, place = "cluster-uid") {
  let reading: Reading | undefined;
  let unread: string[] = [];
  const look = () => {
    reading = readingAfter(reading, unread, world.now);
    const watch = continued(world.inventory().recall(Watches, place), reading, world.now);
    const { until: _until, unread: _unread, ...span } = watch;
    world.store.remember(noteOn(Watches, place, watch));
    world.store.remember(noteOn(OpenWatches, place, span));
    world.findings();
  };
  const server = {
    watchFor(ms: number) {
      world.now += ms;
      look();
    },
    offFor(ms: number) {
      reading = undefined;
      server.watchFor(ms);
    },
    blindFor(ms: number, kind: string) {
      unread = [kind];
      look();
      server.watchFor(ms);
      unread = [];
      look();
    },
  };
  look();
  return server;
}
