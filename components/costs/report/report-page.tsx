"use client";

import { CalendarOff, Download } from "lucide-react";
import type { ReactNode } from "react";
import { useCluster } from "@/components/clusters";
import { queryUrl } from "@/components/data/client";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { CountedOnce } from "@/components/sources/counted-once";
import { NothingFound } from "@/components/sources/nothing-found";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { DataTable } from "@/components/ui/data-table";
import { SelectFilter } from "@/components/ui/filters";
import { TabIntro } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Empty, Loaded } from "@/components/ui/states";
import { formatMonth } from "@/server/model/month";
import { count, MINUTE } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";
import { OwnersHint } from "../owners-hint";
import { PriceHint } from "../price-hint";
import { reportColumns } from "./columns";
import { ReportTotals } from "./figures";
import { Caveats, Method } from "./method";

type Report = OutputOf<"costs.report">;

function describe({ month, presentMonth, daysSampled, daysSoFar }: Report): string {
  const sampled = `${daysSampled} of ${count(daysSoFar, "day")} sampled`;
  return `Capacity, cost, waste and savings by owner in ${formatMonth(month)}${month === presentMonth ? " so far" : ""}: ${sampled}.`;
}

function Actions({ report, pick }: { report: Report; pick: (month: string) => void }): ReactNode {
  const { month, months, presentMonth } = report;
  const { cluster } = useCluster();
  const past = [...new Set([month, ...months])].filter((each) => each !== presentMonth);
  return (
    <>
      <SelectFilter
        label="Month"
        all="This month so far"
        value={month === presentMonth ? "" : month}
        options={past
          .sort()
          .reverse()
          .map((value) => ({ value, label: formatMonth(value) }))}
        onChange={pick}
      />
      <ButtonLink icon={Download} download href={queryUrl("costs.exportReport", { month }, cluster)}>
        CSV
      </ButtonLink>
    </>
  );
}

function NoRows({ report: { month, presentMonth, daysSampled } }: { report: Report }): ReactNode {
  if (month === presentMonth) return <NothingFound title="No volumes" />;
  return (
    <Empty icon={CalendarOff} title={`${daysSampled > 0 ? "No volumes" : "No samples"} in ${formatMonth(month)}`}>
      {daysSampled === 0 && "Unberth takes samples while it runs, and keeps them for two years."}
    </Empty>
  );
}

export function ReportPage(): ReactNode {
  const list = useList(["month"]);
  // An average barely moves with one volume, so a busy cluster need not have it worked out again at each change.
  const query = useOperation(
    "costs.report",
    { month: list.filters.month, ...list.paging },
    { topics: ["sources", "runs"], everyMs: MINUTE, keepPrevious: true },
  );
  const { data } = query;
  return (
    <>
      <TabIntro
        description={data && describe(data)}
        actions={data && <Actions report={data} pick={(month) => list.setFilters({ month })} />}
      />
      <Loaded query={query}>
        {(report) => (
          <>
            <ReportTotals totals={report.totals} />
            <Caveats report={report} />
            {report.month === report.presentMonth && <CountedOnce />}
            <PriceHint missing={report.missingPrices}>A new price counts from the day on which it is set.</PriceHint>
            <Card title="By owner">
              <OwnersHint />
              {report.total === 0 ? (
                <NoRows report={report} />
              ) : (
                <DataTable
                  label="Report by owner"
                  columns={reportColumns(report.month, report.totals)}
                  rows={report.items}
                  rowKey={({ owner }) => owner ?? ""}
                  stacked
                />
              )}
              <Pager list={list} total={report.total} />
            </Card>
            <Method report={report} />
          </>
        )}
      </Loaded>
    </>
  );
}
