import type { Changes, ChangeTopic } from "@/server/runtime/changes";

const GATHER_MS = 150;
const HEARTBEAT_MS = 20_000;

/**
 * Tells a browser what to read again, beginning with what changed `since` the version that it has.
 * It carries no data, so it shows nobody anything beyond their grants.
 */
export function eventStream(changes: Changes, since: string | null, stillSignedIn: () => Promise<boolean>): Response {
  const encoder = new TextEncoder();
  const waiting = new Set<ChangeTopic>();
  let stop = (): void => {};
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      let [open, timer]: [boolean, NodeJS.Timeout | undefined] = [true, undefined];
      const send = (text: string): void => {
        if (open) controller.enqueue(encoder.encode(`${text}\n\n`));
      };
      const tell = (topics: ChangeTopic[]): void => send(`data: ${JSON.stringify(topics)}\nid: ${changes.version}`);
      const unsubscribe = changes.subscribe((topic) => {
        waiting.add(topic);
        timer ??= setTimeout(() => {
          tell([...waiting]);
          waiting.clear();
          timer = undefined;
        }, GATHER_MS);
      });
      const beat = async (): Promise<void> => {
        if (await stillSignedIn()) return send(": still here");
        if (open) controller.close();
        stop();
      };
      const heartbeat = setInterval(() => void beat(), HEARTBEAT_MS).unref();
      stop = () => {
        open = false;
        unsubscribe();
        clearTimeout(timer);
        clearInterval(heartbeat);
      };
      send(": open");
      const missed = since === null ? [] : changes.since(since);
      if (missed.length > 0) tell(missed);
    },
    cancel: () => stop(),
  });
  return new Response(body, {
    headers: {
      "content-type": "text/event-stream",
      "cache-control": "no-cache, no-transform",
      "x-accel-buffering": "no",
    },
  });
}
