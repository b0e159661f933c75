"use client";

import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { CountedOnce } from "@/components/sources/counted-once";
import { NothingFound } from "@/components/sources/nothing-found";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { DataTable, type Column } from "@/components/ui/data-table";
import { Segmented } from "@/components/ui/filters";
import { Link } from "@/components/ui/link";
import { TabIntro } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Progress } from "@/components/ui/progress";
import { Loaded } from "@/components/ui/states";
import { Bytes, Money, Unit } from "@/components/ui/values";
import { NONE } from "@/server/model/page";
import { capitalize, count, formatBytes, formatNumber } from "@/server/model/words";
import type { PlaceName } from "@/server/views/finding-place";
import type { WasteGroup } from "@/server/views/waste";
import { CostTotals } from "./cost-totals";
import { OwnersHint } from "./owners-hint";
import { PriceHint } from "./price-hint";
import { Quotas, Savings } from "./side-cards";
import { Trend } from "./trend";

const GROUPINGS: PlaceName[] = ["cluster", "namespace", "class", "owner"];

const nameOf = (value: string): string => (value === "class" ? "StorageClass" : value);

function optionsOf(values: readonly string[]): { value: string; label: string }[] {
  return values.map((value) => ({ value, label: capitalize(nameOf(value)) }));
}

function columnsFor(by: PlaceName, allBytes: number): Column<WasteGroup>[] {
  const hrefOf = ({ name }: WasteGroup): string =>
    paths.findings({ verdict: "orphan", [by]: name ?? NONE, sort: "-cost" });
  // The keyboard stops once in a row, at its name.
  const linked = (group: WasteGroup, figure: ReactNode): ReactNode => (
    <Link href={hrefOf(group)} tabIndex={-1} className="-m-2.5 block p-2.5 hover:text-accent">
      {figure}
    </Link>
  );
  return [
    {
      id: "name",
      header: capitalize(nameOf(by)),
      className: "wrap-anywhere",
      cell: (group) => (
        <Link href={hrefOf(group)} className={group.name ? "link font-medium" : "link"}>
          {group.name ?? `No ${nameOf(by)}`}
        </Link>
      ),
    },
    {
      id: "share",
      header: "Share of capacity",
      from: "sm",
      className: "w-1/4",
      cell: ({ name, bytes }) => (
        <Progress label={`Share of ${name ?? "the rest"}`} value={bytes} max={allBytes} tone="orphan" />
      ),
    },
    {
      id: "count",
      header: "Orphans",
      from: "sm",
      align: "right",
      className: "tabular-nums",
      cell: (group) => linked(group, formatNumber(group.count)),
    },
    { id: "size", header: "Size", align: "right", cell: (group) => linked(group, <Bytes value={group.bytes} />) },
    {
      id: "cost",
      header: "Cost",
      align: "right",
      className: "whitespace-nowrap",
      cell: (group) =>
        linked(
          group,
          <>
            {group.monthlyCost !== null && group.unpriced > 0 && <Unit>at least </Unit>}
            <Money value={group.monthlyCost} />
          </>,
        ),
    },
  ];
}

export function CostsPage(): ReactNode {
  const list = useList(["by", "measure"], 20);
  const by = GROUPINGS.find((each) => each === list.filters.by) ?? "cluster";
  const costs = useOperation("costs.get", { by, ...list.paging }, { keepPrevious: true });
  const savings = useOperation("costs.savings", {}, { topics: ["runs"] }).data;
  return (
    <>
      <TabIntro
        description={`What orphans cost, and what cleaning up has saved. These are estimates for capacity alone${costs.data ? `, from list prices of ${costs.data.pricesDated} unless the config sets others` : ""}.`}
      />
      <Loaded query={costs}>
        {({ totals, unpricedOrphans, missingPrices, trend, quotas, items, total }) => {
          const priced = trend.some(({ monthlyCost }) => monthlyCost !== null);
          const measure = priced && list.filters.measure !== "capacity" ? "cost" : "capacity";
          const unpricedWaste = `The cost of waste leaves out ${count(unpricedOrphans.count, "orphan")} (${formatBytes(unpricedOrphans.bytes)}) with no price`;
          return (
            <>
              <CostTotals totals={totals} saved={savings?.total} />
              <CountedOnce />
              <PriceHint missing={missingPrices}>{unpricedOrphans.count > 0 && `${unpricedWaste}.`}</PriceHint>
              {!missingPrices && unpricedOrphans.count > 0 && <Callout>{unpricedWaste}.</Callout>}
              <Card
                title="Waste over time"
                padded
                actions={
                  priced && (
                    <Segmented
                      label="Measure"
                      value={measure}
                      options={optionsOf(["cost", "capacity"])}
                      onChange={(value) => list.setFilters({ measure: value })}
                    />
                  )
                }
              >
                <Trend points={trend} measure={measure} />
              </Card>
              <div className="grid items-start gap-5 xl:grid-cols-[minmax(0,2fr)_minmax(0,1fr)]">
                <Card
                  title="Where the waste is"
                  actions={
                    <Segmented
                      label="Group by"
                      value={by}
                      options={optionsOf(GROUPINGS)}
                      onChange={(value) => list.setFilters({ by: value })}
                    />
                  }
                >
                  {by === "owner" && <OwnersHint />}
                  {total === 0 ? (
                    <NothingFound title="No waste">There are no orphans.</NothingFound>
                  ) : (
                    <DataTable
                      label={`Waste by ${nameOf(by)}`}
                      columns={columnsFor(by, totals.orphans.bytes)}
                      rows={items}
                      rowKey={({ name }) => name ?? ""}
                    />
                  )}
                  <Pager list={list} total={total} />
                </Card>
                <div className="space-y-5">
                  <Quotas quotas={quotas} />
                  {savings && <Savings latest={savings.latest} />}
                </div>
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
