"use client";

import { Command } from "cmdk";
import { Check, Search } from "lucide-react";
import type { ReactNode } from "react";
import { useAllSources } from "@/components/data/use-sources";
import { SOURCE_LOOKS } from "@/components/sources/source-state";
import { choicesAmong, isCluster } from "@/server/model/cluster-choice";
import type { SourceHealth } from "@/server/views/source-view";
import { useCluster } from "./use-cluster";

const ALL = "All clusters";
const HEADINGS = ["Clusters", "Cloud accounts", "Other sources", "Exports"] as const;

function headingOf(source: SourceHealth): (typeof HEADINGS)[number] {
  if (!source.live) return "Exports";
  return isCluster(source) ? "Clusters" : source.system === "cloud" ? "Cloud accounts" : "Other sources";
}

function contains(value: string, typed: string): number {
  return Number(value.toLowerCase().includes(typed.trim().toLowerCase()));
}

export function ClusterChoices({ choose }: { choose: (id: string | null) => void }): ReactNode {
  const { chosen } = useCluster();
  const choices = choicesAmong(useAllSources().all).toSorted((a, b) =>
    a.id.localeCompare(b.id, "en", { numeric: true }),
  );
  const item = (source?: SourceHealth): ReactNode => {
    const id = source?.id ?? null;
    const trouble = source && source.state !== "ready" && SOURCE_LOOKS[source.state];
    return (
      <Command.Item
        key={id}
        value={id ?? ALL}
        onSelect={() => choose(id)}
        className="flex min-h-9 cursor-pointer items-center gap-2 rounded-md px-2.5 py-1.5 data-[selected=true]:bg-hover"
      >
        <span className="min-w-0 flex-1 wrap-anywhere">{id ?? ALL}</span>
        {trouble && (
          <span data-tone={trouble.tone} className="text-xs whitespace-nowrap text-tone">
            {trouble.label}
          </span>
        )}
        {id === chosen && <Check aria-label="Shown now" className="text-accent" />}
      </Command.Item>
    );
  };
  return (
    <Command label="Find a cluster" loop filter={contains} defaultValue={chosen ?? ALL}>
      <div className="flex items-center gap-2 border-b px-3">
        <Search className="text-dim" />
        <Command.Input placeholder="Find a cluster" className="h-10 min-w-0 flex-1 outline-none placeholder:text-dim" />
      </div>
      <Command.List label="Clusters" className="max-h-[min(24rem,60dvh)] overflow-y-auto p-1.5">
        <Command.Group>{item()}</Command.Group>
        {HEADINGS.map((heading) => {
          const under = choices.filter((source) => headingOf(source) === heading);
          return (
            under.length > 0 && (
              <Command.Group
                key={heading}
                heading={<span className="block px-2.5 pt-2.5 pb-1 caps text-dim">{heading}</span>}
              >
                {under.map(item)}
              </Command.Group>
            )
          );
        })}
      </Command.List>
      <Command.Empty className="px-4 pt-2 pb-5 text-center text-dim">Nothing has that name.</Command.Empty>
    </Command>
  );
}
