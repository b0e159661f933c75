"use client";

import { UserCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import type { Column } from "@/components/ui/data-table";
import { TabIntro } from "@/components/ui/page-header";
import { PagedTable } from "@/components/ui/paged-table";
import { Empty } from "@/components/ui/states";
import type { RunSummary } from "@/server/views/run-view";
import { FreezeSwitch } from "./freeze-switch";
import { RUN_COLUMNS } from "./run-columns";

const { run, who, started } = RUN_COLUMNS;

// A plan is approved on its own page, where its steps are in view.
const COLUMNS: Column<RunSummary>[] = [
  run,
  { ...who, header: "Asked by" },
  { ...started, header: "Asked" },
  {
    id: "actions",
    header: "",
    align: "right",
    cell: ({ id }) => (
      <ButtonLink size="sm" href={paths.run(id)}>
        Review
      </ButtonLink>
    ),
  },
];

export function ApprovalsPage(): ReactNode {
  const list = useList([], 25);
  const query = useOperation("runs.inbox", list.paging, { topics: ["runs"], keepPrevious: true });
  return (
    <>
      <TabIntro
        description="Runs that wait for a second person. Nobody approves their own plan."
        actions={<FreezeSwitch />}
      />
      <Card>
        <PagedTable
          query={query}
          list={list}
          empty={
            <Empty icon={UserCheck} title="Nothing waits for approval" narrows>
              Where the config asks for approvals, a plan that destroys data waits here once it is applied.
            </Empty>
          }
          label="Waiting for approval"
          columns={COLUMNS}
          rowKey={({ id }) => id}
        />
      </Card>
    </>
  );
}
