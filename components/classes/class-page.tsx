"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { NothingFound } from "@/components/sources/nothing-found";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { DataTable, type Column } from "@/components/ui/data-table";
import { Link } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Loaded } from "@/components/ui/states";
import { TimeAgo } from "@/components/ui/values";
import { qualifiedName, refKey } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";
import { ClassAction, ClassFacts, TerminatingBadge } from "./class-card";
import { StageBadge } from "./stage";

const COLUMNS: Column<OutputOf<"classes.get">["holders"]["items"][number]>[] = [
  {
    id: "holder",
    header: "PVC or PV",
    className: "wrap-anywhere",
    cell: ({ ref }) => (
      <Link href={ref.namespace ? paths.claimClass(ref) : paths.volume(refKey(ref))} className="link font-medium">
        {qualifiedName(ref)}
      </Link>
    ),
  },
  {
    id: "how",
    header: "How it names it",
    className: "text-soft",
    cell: ({ how, todo }) => (
      <>
        {capitalize(how)}
        {todo && <span className="mt-0.5 block text-[13px] text-ink">{todo}</span>}
      </>
    ),
  },
  { id: "stage", header: "State", from: "sm", cell: ({ stage }) => stage && <StageBadge stage={stage} /> },
];

export function ClassPage(): ReactNode {
  const params = useSearchParams();
  const [source, name] = [params.get("source") ?? "", params.get("name") ?? ""];
  const list = useList();
  const query = useOperation("classes.get", { source, name, ...list.paging });
  const { data } = query;
  return (
    <>
      <PageHeader
        title={name || "VolumeAttributesClass"}
        parent={{ label: "VolumeAttributesClasses", href: paths.classes }}
        badge={data && <TerminatingBadge row={data} />}
        description={data && `A VolumeAttributesClass for ${data.driver}, in ${source}.`}
        actions={data && <ClassAction row={data} variant="primary" />}
      />
      <Loaded query={query}>
        {(row) => (
          <>
            {row.deletedAt !== null && (
              <Callout
                tone="danger"
                title={
                  <>
                    It was deleted <TimeAgo at={row.deletedAt} />
                  </>
                }
              >
                It stays Terminating, and its name cannot be used again, until no PVC or PV names it. A failed change
                that is left in a PVC&apos;s status counts too.
              </Callout>
            )}
            <Card padded>
              <ClassFacts row={row} />
            </Card>
            <Card title="What names it">
              {row.holders.total === 0 ? (
                <NothingFound title="No PVC or PV names it" />
              ) : (
                <DataTable
                  label="Holders"
                  columns={COLUMNS}
                  rows={row.holders.items}
                  rowKey={({ ref }) => refKey(ref)}
                />
              )}
              <Pager list={list} total={row.holders.total} />
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}
