"use client";

import { useQueryClient, type Query, type QueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { withParams } from "@/components/paths";
import { servedVersion } from "./first-paint";

const THROTTLE_MS = 350;
const RECONNECT_MS = 3000;
const EVERYTHING = "*";

/** Reads again what the topics concern, one round at a time, so that a busy cluster cannot pile requests up. */
function refresher(client: QueryClient): (topics: string[]) => void {
  let due = new Set<string>();
  let working = false;

  async function work(): Promise<void> {
    for (working = true; due.size > 0; await new Promise((resolve) => setTimeout(resolve, THROTTLE_MS))) {
      const changed = due;
      due = new Set();
      const predicate = ({ meta }: Query): boolean =>
        (meta?.topics as string[] | undefined)?.some((topic) => changed.has(EVERYTHING) || changed.has(topic)) ?? true;
      // A read that is under way may predate the change, so it is let finish and made again.
      const underWay = client.getQueryCache().findAll({ predicate, fetchStatus: "fetching" });
      await Promise.allSettled(underWay.flatMap(({ promise }) => promise ?? []));
      // "all" takes in the reads of a page that is about to be shown.
      await client.invalidateQueries({ predicate, refetchType: "all" });
    }
    working = false;
  }

  return (topics) => {
    for (const topic of topics) due.add(topic);
    if (!working) void work();
  };
}

/** The tab's one event stream. It is closed while the tab is hidden, as a browser allows only six to an origin. */
export function useLiveUpdates(): "connecting" | "live" | "offline" {
  const client = useQueryClient();
  const [state, setState] = useState<"connecting" | "live" | "offline">("connecting");

  useEffect(() => {
    const refresh = refresher(client);
    // The stream begins with what has changed since this version. With none, anything may have.
    let version = servedVersion();
    let stream: EventSource | undefined;
    let retry: ReturnType<typeof setTimeout> | undefined;

    function disconnect(): void {
      stream?.close();
      clearTimeout(retry);
    }

    function connect(): void {
      disconnect();
      if (document.hidden) return;
      stream = new EventSource(withParams("/api/v1/events", { since: version }));
      stream.onopen = () => {
        setState("live");
        if (!version) refresh([EVERYTHING]);
      };
      stream.onmessage = ({ data, lastEventId }: MessageEvent<string>) => {
        version = lastEventId;
        refresh(JSON.parse(data) as string[]);
      };
      stream.onerror = () => {
        disconnect();
        setState("offline");
        // Reads may fail meanwhile, and no change would have those made again.
        version = undefined;
        // A stream does not tell why it failed. A read does, and sends an expired session to sign in.
        void client.invalidateQueries({ queryKey: ["session.get"] });
        retry = setTimeout(connect, RECONNECT_MS);
      };
    }

    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      document.removeEventListener("visibilitychange", connect);
      disconnect();
    };
  }, [client]);

  return state;
}
