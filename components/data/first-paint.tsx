"use client";

import { hashKey, isServer, QueryClientProvider, type QueryClient } from "@tanstack/react-query";
import { useServerInsertedHTML } from "next/navigation";
import { createContext, use, useState, type ReactNode } from "react";
import { beginWith } from "@/components/clusters/choice";
import { gateway, type Result, type Visit } from "@/server/actions/gateway";
import { Fault } from "@/server/model/fault";
import { newQueryClient, type ReadKey } from "./query-client";

type Answer = [ReadKey, Result<unknown>];

function keep(client: QueryClient, [queryKey, result]: Answer): void {
  if (result.ok) return void client.setQueryData(queryKey, result.value);
  const { code, message, fields } = result.error;
  client
    .getQueryCache()
    .build(client, { queryKey })
    .setState({ status: "error", error: new Fault(code, message, { fields }), errorUpdateCount: 1 });
}

/** The reads of one render on the server. Each request has its own, and its own cache. */
class ServerReads {
  /** Null once it is over, with an answer or without. */
  private readonly reads = new Map<string, Promise<void> | null>();
  private readonly unsent: string[] = [];

  constructor(
    private readonly visit: Visit,
    private readonly client: QueryClient,
    private readonly cluster: string | undefined,
  ) {}

  /** What there is to wait for, before this read can be drawn. */
  pending(key: ReadKey): Promise<void> | null | undefined {
    const hash = hashKey(key);
    if (!this.reads.has(hash)) this.reads.set(hash, this.read(key, hash));
    return this.reads.get(hash);
  }

  private async read(key: ReadKey, hash: string): Promise<void> {
    const json = await this.visit.read(...key, this.cluster);
    this.reads.set(hash, null);
    if (json === null) return;
    // From the very text that the browser gets, so that both draw the same.
    keep(this.client, [key, JSON.parse(json) as Result<unknown>]);
    this.unsent.push(`[${hash},${json}]`);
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
        dangerouslySetInnerHTML={{ __html }}
      />
    );
  }
}

const Reads = createContext<ServerReads | undefined>(undefined);
const SCRIPTS = "script[data-answers]";
let browserClient: QueryClient | undefined;

function clientFromDocument(cluster: string | undefined): QueryClient {
  beginWith(cluster);
  const client = newQueryClient();
  for (const script of document.querySelectorAll(SCRIPTS))
    for (const answer of JSON.parse(script.textContent) as Answer[]) keep(client, answer);
  return client;
}

/** The version of the changes that the document's answers are from. */
export function servedVersion(): string | undefined {
  return document.querySelector<HTMLElement>(SCRIPTS)?.dataset.answers;
}

function begin(nonce = "", cluster?: string): { client: QueryClient; reads?: ServerReads } {
  // React may begin its first render more than once.
  if (!isServer) return { client: (browserClient ??= clientFromDocument(cluster)) };
  const [client, visit] = [newQueryClient(), gateway().visit(nonce)];
  return { client, reads: visit && new ServerReads(visit, client, cluster) };
}

/** Hands React Query in the browser whatever was read to draw the page on the server. */
export function DataProvider({
  nonce,
  cluster,
  children,
}: {
  nonce?: string;
  cluster?: string;
  children: ReactNode;
}): ReactNode {
  const [{ client, reads }] = useState(() => begin(nonce, cluster));
  useServerInsertedHTML(() => reads?.script(nonce));
  return (
    <Reads value={reads}>
      <QueryClientProvider client={client}>{children}</QueryClientProvider>
    </Reads>
  );
}

/** On the server, suspends until the read is in the cache. In the browser it does nothing. */
export function useServerRead(key: ReadKey, enabled: boolean): void {
  const pending = enabled && use(Reads)?.pending(key);
  if (pending) throw pending;
}
