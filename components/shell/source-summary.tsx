"use client";

import clsx from "clsx";
import type { ReactNode } from "react";
import { useAllSources } from "@/components/data/use-sources";
import { paths } from "@/components/paths";
import { SOURCE_LOOKS, SourceAge } from "@/components/sources/source-state";
import { Link } from "@/components/ui/link";
import type { SourceState } from "@/server/model/source";
import { count } from "@/server/model/words";
import { summarizeSources } from "./summarize-sources";

function Line({ state, name, children }: { state: SourceState; name: string; children: ReactNode }): ReactNode {
  const { icon: Icon, tone, spin } = SOURCE_LOOKS[state];
  return (
    <span data-tone={tone} className="flex items-center gap-2">
      <Icon className={clsx("size-3 text-tone", spin && "animate-spin")} />
      <span className="min-w-0 flex-1 truncate text-soft">{name}</span>{" "}
      <span className={clsx("text-[11px] whitespace-nowrap", state === "ready" ? "text-dim" : "text-tone")}>
        {children}
      </span>{" "}
    </span>
  );
}

/** Names the sources that need attention, and counts the rest. */
export function SourceSummary(): ReactNode {
  const { all } = useAllSources();
  if (all.length === 0) return null;
  const { named, unnamed, ready, oldest } = summarizeSources(all);
  return (
    <Link href={paths.sources} className="block space-y-1.5 rounded-md px-2.5 py-2 text-xs hover:bg-hover">
      {named.map(({ id, state }) => (
        <Line key={id} state={state} name={id}>
          {SOURCE_LOOKS[state].label}
        </Line>
      ))}
      {unnamed > 0 && <span className="block pl-5 text-dim">and {unnamed} more not ready</span>}
      {oldest && (
        <Line state="ready" name={count(ready, named.length > 0 ? "other" : "source")}>
          <SourceAge source={oldest} short />
        </Line>
      )}
    </Link>
  );
}
