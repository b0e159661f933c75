import { hashKey } from "@tanstack/react-query";
import { createContext, use, type ReactNode } from "react";
import type { Result, Visit } from "@/server/actions/gateway";
import { Fault, type FaultData } from "@/server/model/fault";
import type { ReadState } from "./hooks";
import type { ReadKey } from "./query-client";

export function faultOf({ code, message, fields }: FaultData): Fault {
  return new Fault(code, message, { fields });
}

/** The reads of one render on the server. Each request has its own. */
export class ServerReads {
  /** Null for a read that was too slow. */
  private readonly results = new Map<string, Promise<void> | Result<unknown> | null>();
  private readonly unsent: string[] = [];

  constructor(
    private readonly visit: Visit,
    private readonly cluster: string | undefined,
  ) {}

  /** Suspends until the read is over. */
  get(key: ReadKey): Result<unknown> | null {
    const id = hashKey(key);
    if (!this.results.has(id)) this.results.set(id, this.read(key, id));
    const result = this.results.get(id) ?? null;
    if (result instanceof Promise) throw result;
    return result;
  }

  private async read(key: ReadKey, id: string): Promise<void> {
    const json = await this.visit.read(...key, this.cluster);
    // From the very text that the browser gets, so that both draw the same.
    this.results.set(id, json === null ? null : (JSON.parse(json) as Result<unknown>));
    if (json !== null) this.unsent.push(`[${id},${json}]`);
  }

  /** The answers that are not in the document yet, as data that no browser runs. With no "<", no name can end it. */
  script(nonce: string | undefined): ReactNode {
    if (this.unsent.length === 0) return null;
    const __html = `[${this.unsent.splice(0).join(",")}]`.replaceAll("<", "\\u003c");
    return (
      <script
        type="application/json"
        nonce={nonce}
        data-answers={this.visit.version}
        // oxlint-disable-next-line react/no-danger -- it is JSON with every "<" escaped
        dangerouslySetInnerHTML={{ __html }}
      />
    );
  }
}

export const Reads = createContext<ServerReads | undefined>(undefined);

/** What React Query will first say in the browser. It is not asked here: an observer for each row costs too much. */
export function useServerRead<Output>(key: ReadKey, { enabled = true }: { enabled?: boolean }): ReadState<Output> {
  const result = enabled ? use(Reads)?.get(key) : null;
  return {
    data: result?.ok ? (result.value as Output) : undefined,
    error: result?.ok === false ? faultOf(result.error) : null,
    isAwaited: !result,
    isFetching: enabled && !result,
    refetch: () => {},
  };
}
