import { QueryClient, type QueryFunctionContext } from "@tanstack/react-query";
import { isFault } from "@/server/model/fault";
import type { InputOf, OperationName } from "@/server/operations";
import { read } from "./client";

/** The server and the browser both make a read from this, and from the document's cluster. */
export type ReadKey = [name: OperationName, input: InputOf<OperationName>];

/**
 * An answer stays current while it is on screen, since the event stream has it read again. It is dropped once it is
 * not, so nothing is ever drawn from an earlier visit.
 */
export function newQueryClient(): QueryClient {
  // The server is often on this machine, so the browser's idea of being offline says nothing.
  const networkMode = "always";
  const client = new QueryClient({
    defaultOptions: {
      queries: {
        queryFn: ({ queryKey }: QueryFunctionContext) => read(...(queryKey as ReadKey)),
        retry: (failures, error) => failures < 1 && isFault(error, "unavailable"),
        networkMode,
        staleTime: Infinity,
        retryOnMount: false,
        refetchOnWindowFocus: false,
      },
      mutations: { networkMode },
    },
  });
  const cache = client.getQueryCache();
  cache.subscribe(({ type, query }) => {
    // Not at once: the next page may take it over in the same commit.
    if (type === "observerRemoved") queueMicrotask(() => query.getObserversCount() === 0 && cache.remove(query));
  });
  return client;
}
