"use client";

import { ScanEye, ShieldCheck, ShieldOff, SlidersHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { SearchField, Toolbar } from "@/components/ui/filters";
import { TabIntro } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Empty, Loaded, NoMatch } from "@/components/ui/states";
import { SourceFilter } from "@/components/volumes/verdict-filter";
import type { ClassSupport } from "@/server/extensions/volume-attributes-class/views/class-row";
import { ChangesCard } from "./changes-card";
import { ClassCard } from "./class-card";

const CARDS_A_PAGE = 24;

function SupportNote({ support: { source, state, reason } }: { support: ClassSupport }): ReactNode {
  if (state === "unread")
    return (
      <Callout tone="warning" title={`The VolumeAttributesClasses of ${source} could not be read`}>
        {reason}
      </Callout>
    );
  if (state === "out-of-scope")
    return (
      <Callout icon={ScanEye} title={`The VolumeAttributesClasses of ${source} may not be listed`}>
        Changes to your own PVCs are still shown. A VolumeAttributesClass has no namespace, and these credentials reach
        only some namespaces.
      </Callout>
    );
  return (
    state === "not-served" && (
      <Callout title={`${source} does not support VolumeAttributesClasses`}>
        They are on by default from Kubernetes 1.34, and can be switched on from 1.31. This cluster serves them in
        neither storage.k8s.io/v1 nor v1beta1.
      </Callout>
    )
  );
}

export function ClassesPage(): ReactNode {
  const list = useList(["q", "source"], CARDS_A_PAGE);
  const { q, source } = list.filters;
  const query = useOperation("classes.list", { q, source, ...list.paging }, { keepPrevious: true });
  const strict = query.data?.strict;
  return (
    <>
      <TabIntro
        actions={
          strict !== undefined && (
            <Badge tone={strict ? "good" : "warning"} icon={strict ? ShieldCheck : ShieldOff}>
              Strict mode {strict ? "on" : "off"}
            </Badge>
          )
        }
        description="A VolumeAttributesClass sets a disk's performance. After a failed change, a PVC can be charged quota for three of them."
      />
      <Toolbar>
        <SearchField label="Search by name" value={q} onChange={(text) => list.setFilters({ q: text })} />
        <SourceFilter value={source} onChange={(id) => list.setFilters({ source: id })} />
      </Toolbar>
      {query.data?.clusters.map((support) => (
        <SupportNote key={support.source} support={support} />
      ))}
      <ChangesCard source={source} q={q} />
      <Loaded query={query}>
        {({ items, total, clusters }) => (
          <>
            {total === 0 && clusters.some(({ state }) => state === "served") && (
              <Card>
                {q ? (
                  <NoMatch clear={() => list.setFilters({ q: null, source: null })} />
                ) : (
                  <Empty icon={SlidersHorizontal} title="There are no VolumeAttributesClasses" narrows>
                    Create one, and it appears here with its PVCs and quota use.
                  </Empty>
                )}
              </Card>
            )}
            <div className="grid gap-4 empty:hidden md:grid-cols-2 xl:grid-cols-3">
              {items.map((row) => (
                <ClassCard key={`${row.ref.source}|${row.ref.name}`} row={row} />
              ))}
            </div>
            <Pager list={list} total={total} bare />
          </>
        )}
      </Loaded>
    </>
  );
}
