"use client";

import { isServer, QueryClientProvider, type QueryClient } from "@tanstack/react-query";
import { useServerInsertedHTML } from "next/navigation";
import { useState, type ReactNode } from "react";
import { beginWith } from "@/components/clusters/choice";
import { gateway, type Result } from "@/server/actions/gateway";
import { newQueryClient, type ReadKey } from "./query-client";
import { faultOf, Reads, ServerReads } from "./server-reads";

type Answer = [ReadKey, Result<unknown>];

const SCRIPTS = "script[data-answers]";
let browserClient: QueryClient | undefined;

function keep(client: QueryClient, [queryKey, result]: Answer): void {
  if (result.ok) return void client.setQueryData(queryKey, result.value);
  const query = client.getQueryCache().build(client, { queryKey });
  query.setState({ status: "error", error: faultOf(result.error), errorUpdateCount: 1 });
}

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
  const visit = gateway().visit(nonce);
  return { client: newQueryClient(), reads: visit && new ServerReads(visit, cluster) };
}

interface DataProviderProps {
  nonce?: string;
  cluster?: string;
  children: ReactNode;
}

/** Hands React Query in the browser whatever was read to draw the page on the server. */
export function DataProvider({ nonce, cluster, children }: DataProviderProps): ReactNode {
  const [{ client, reads }] = useState(() => begin(nonce, cluster));
  useServerInsertedHTML(() => reads?.script(nonce));
  return (
    <Reads value={reads}>
      <QueryClientProvider client={client}>{children}</QueryClientProvider>
    </Reads>
  );
}
