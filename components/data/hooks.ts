"use client";

import {
  isServer,
  keepPreviousData,
  useMutation,
  useQuery,
  useQueryClient,
  type UseMutationResult,
} from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { useWhileHydrating } from "@/components/ui/use-while-hydrating";
import type { InputOf, OperationName, OutputOf } from "@/server/operations";
import type { ChangeTopic } from "@/server/runtime/changes";
import { callAction, type ServerAction } from "./client";
import { useHoldNavigation } from "./navigation";
import type { ReadKey } from "./query-client";
import { useServerRead } from "./server-reads";

interface ReadOptions<Output> {
  /** The changes that make it read again. All of them, unless given. */
  topics?: ChangeTopic[];
  enabled?: boolean;
  /** Keeps the last answer on screen while another input loads. For lists, never for one object. */
  keepPrevious?: boolean;
  /** For what changes with no announcement. */
  everyMs?: number | ((last: Output | undefined) => number);
}

/** What a page knows of a read. */
export interface ReadState<Output> {
  data: Output | undefined;
  /** The last failure. It stands until a read succeeds. */
  error: Error | null;
  /** This input has no answer yet. With `keepPrevious`, `data` is still that of the one before. */
  isAwaited: boolean;
  isFetching: boolean;
  refetch: () => void;
}

function useBrowserRead<Output>(
  queryKey: ReadKey,
  { topics, enabled, keepPrevious, everyMs }: ReadOptions<Output>,
): ReadState<Output> {
  const query = useQuery<Output>({
    queryKey,
    meta: { topics },
    enabled,
    refetchInterval: typeof everyMs === "function" ? ({ state }) => everyMs(state.data) : everyMs,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
  useHoldNavigation({ queryKey, meta: { topics } }, enabled !== false && query.isPending);
  // React Query forgets an error while it reads again, and live updates read often: the page would flicker.
  const key = JSON.stringify(queryKey);
  const [failure, setFailure] = useState<{ key: string; error: Error } | null>(null);
  if (query.error && query.error !== failure?.error) setFailure({ key, error: query.error });
  const stillFailing =
    failure?.key === key && query.errorUpdateCount > 0 && (query.isPending || query.isPlaceholderData);
  // The server drew a disabled read with no answer, though another part of the page may have brought one.
  if (useWhileHydrating(enabled === false))
    return { data: undefined, error: null, isAwaited: true, isFetching: false, refetch: () => {} };
  return {
    data: stillFailing ? undefined : query.data,
    error: stillFailing ? failure.error : query.error,
    isAwaited: query.isPlaceholderData || (query.isPending && !stillFailing),
    // React Query draws again for each field that was read, and this one changes twice with every live update.
    get isFetching() {
      return query.isFetching;
    },
    refetch: () => void query.refetch(),
  };
}

const useRead = isServer ? useServerRead : useBrowserRead;

/** A read operation, kept current. A page is not shown until it has the answer, unless that is slow to come. */
export function useOperation<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  options: ReadOptions<OutputOf<Name>> = {},
): ReadState<OutputOf<Name>> {
  return useRead<OutputOf<Name>>([name, input], options);
}

interface ActionOptions<Output> {
  onSuccess?: (output: Output) => void;
  /** Set when the caller shows `error` itself. Otherwise a failure is a toast. */
  quiet?: boolean;
}

/** A write, by one of the server actions in `server/actions`. */
export function useAction<Input, Output>(
  action: ServerAction<Input, Output>,
  { onSuccess, quiet }: ActionOptions<Output> = {},
): UseMutationResult<Output, Error, Input> {
  const client = useQueryClient();
  return useMutation<Output, Error, Input>({
    mutationFn: (input) => callAction(action, input),
    onSuccess: (output) => {
      void client.invalidateQueries({ predicate: ({ meta }) => (meta?.topics as unknown[] | undefined)?.length !== 0 });
      onSuccess?.(output);
    },
    onError: (error) => quiet || toast.error(error.message),
  });
}

export function useSession(): OutputOf<"session.get"> | undefined {
  return useOperation("session.get", {}, { topics: ["settings"] }).data;
}

/** Why the caller cannot make a plan, if they cannot. A read-only server still plans. */
export function useCannotPlan(): string | undefined {
  return useSession()?.canOperate === false
    ? "This needs the operator role. Ask an operator to do it, or an admin for the role."
    : undefined;
}

/** Why the caller cannot change anything, if they cannot. */
export function useCannotChange(): string | undefined {
  const cannotPlan = useCannotPlan();
  return useSession()?.readOnly
    ? "This server is read-only. Start it without --read-only to make changes."
    : cannotPlan;
}
