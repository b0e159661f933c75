import type { Queue, Take } from "./queue";

/** A queue that only this process takes from. */
export function timerQueue(take: Take): Queue {
  const waiting = new Map<string, NodeJS.Timeout>();
  let closed = false;
  const takeLater = (key: string, afterMs: number): NodeJS.Timeout =>
    setTimeout(() => {
      waiting.delete(key);
      take(key);
    }, afterMs).unref();
  return {
    send: async (key, afterMs = 0) => {
      if (closed || waiting.has(key)) return;
      if (afterMs > 0) waiting.set(key, takeLater(key, afterMs));
      else take(key);
    },
    close: () => {
      closed = true;
      for (const timer of waiting.values()) clearTimeout(timer);
    },
  };
}
