"use client";

import { useState, type ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { Card } from "@/components/ui/card";
import { Command } from "@/components/ui/command";
import { Segmented } from "@/components/ui/filters";
import { TabIntro } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Loaded } from "@/components/ui/states";
import { SourceCard } from "./source-card";

const AGES_MS = 10_000;

function AddSource(): ReactNode {
  const [type, setType] = useState("kubernetes");
  const { data: types = [] } = useOperation("sources.types", {});
  const example = types.find((each) => each.type === type)?.example;
  if (!example) return null;
  return (
    <Card title="Add a source" padded>
      <div className="max-w-3xl space-y-3">
        <Segmented
          label="Type of source"
          value={type}
          onChange={setType}
          options={types.map((each) => ({ value: each.type, label: each.title }))}
        />
        <p className="text-soft">
          Put this in a file, and start Unberth with{" "}
          <code className="font-mono text-[13px] text-ink">--config FILE</code>. The file says where credentials are,
          and holds none itself.
        </p>
        <Command label="Copy config">{example.config}</Command>
        <p className="text-[13px] text-dim">{example.note}</p>
      </div>
    </Card>
  );
}

export function SourcesPage(): ReactNode {
  const list = useList([], 10);
  const query = useOperation(
    "sources.list",
    { sort: "state", ...list.paging },
    {
      topics: ["sources"],
      everyMs: AGES_MS,
      keepPrevious: true,
    },
  );
  return (
    <>
      <TabIntro description="The clusters and clouds that Unberth reads. If it cannot read something that might use a volume, that volume is unknown, never an orphan." />
      <Loaded query={query}>
        {({ items, total }) => (
          <>
            <div className="grid grid-cols-1 gap-4 empty:hidden xl:grid-cols-2">
              {items.map((source) => (
                <SourceCard key={source.id} source={source} />
              ))}
            </div>
            <Pager list={list} total={total} bare />
          </>
        )}
      </Loaded>
      <AddSource />
    </>
  );
}
