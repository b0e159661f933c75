"use client";

import { ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Segmented, Toolbar } from "@/components/ui/filters";
import { TabIntro } from "@/components/ui/page-header";
import { PagedTable } from "@/components/ui/paged-table";
import { Empty, NoMatch } from "@/components/ui/states";
import type { RunStatus } from "@/server/model/run";
import { RUN_COLUMNS } from "./run-columns";
import { RUN_LOOKS } from "./run-status";

const STATUSES = [
  { value: "", label: "All" },
  ...Object.entries(RUN_LOOKS).map(([value, { label }]) => ({ value, label })),
];

export function RunsPage(): ReactNode {
  const list = useList(["status"], 25);
  const status = list.filters.status as RunStatus | undefined;
  const query = useOperation(
    "runs.list",
    { status, ...list.paging },
    { topics: ["runs", "volumes"], keepPrevious: true },
  );
  const empty = status ? (
    <NoMatch clear={() => list.setFilters({ status: null })} />
  ) : (
    <Empty
      icon={ListChecks}
      title="No plan has been applied yet"
      narrows
      action={<ButtonLink href={paths.findings()}>See the findings</ButtonLink>}
    >
      A run starts when you apply the plan for a finding.
    </Empty>
  );
  return (
    <>
      <TabIntro description="Every plan that was applied, newest first." />
      <Toolbar>
        <Segmented
          label="Status"
          value={status ?? ""}
          options={STATUSES}
          onChange={(next) => list.setFilters({ status: next })}
        />
      </Toolbar>
      <Card>
        <PagedTable
          query={query}
          list={list}
          empty={empty}
          label="Runs"
          columns={Object.values(RUN_COLUMNS)}
          rowKey={({ id }) => id}
        />
      </Card>
    </>
  );
}
