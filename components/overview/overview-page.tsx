"use client";

import { ArrowRight } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { useSources } from "@/components/data/use-sources";
import { FindingGroupItem, FindingItem } from "@/components/findings/finding-item";
import { paths } from "@/components/paths";
import { CountedOnce } from "@/components/sources/counted-once";
import { NothingFound } from "@/components/sources/nothing-found";
import { SOURCE_LOOKS, SourceAge, SourceTypeTitle } from "@/components/sources/source-state";
import { StateBadge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded } from "@/components/ui/states";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import { formatNumber } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";
import { DemoIncidents, ResetDemo } from "./demo-incidents";
import { Totals } from "./totals";
import { TroubleMap } from "./trouble-map";

function Ranked({ ranked, findings }: Pick<OutputOf<"overview.get">, "ranked" | "findings">): ReactNode {
  if (ranked.length === 0)
    return (
      <NothingFound title="All clear">
        Every source was read in full. Nothing is stuck, at risk or orphaned.
      </NothingFound>
    );
  return (
    <ul className="divide-y">
      {ranked.map(({ verdict, rows, more }) => (
        <Fragment key={verdict}>
          {rows.map((row) =>
            "group" in row ? (
              <FindingGroupItem key={row.group.id} group={row.group} filters={{ verdict }} />
            ) : (
              <FindingItem key={row.finding.id} finding={row.finding} />
            ),
          )}
          {more > 0 && (
            <li>
              <Link
                href={paths.findings({ verdict })}
                className="flex h-9 items-center gap-1.5 bg-sunken px-4 caps text-dim -outline-offset-2 hover:text-accent"
              >
                {VERDICT_LOOKS[verdict].label}: see all {formatNumber(findings[verdict]?.count ?? 0)}
                <ArrowRight className="size-3.5" />
              </Link>
            </li>
          )}
        </Fragment>
      ))}
    </ul>
  );
}

function SourceAges(): ReactNode {
  const { all } = useSources();
  if (all.length === 0) return null;
  return (
    <Card
      title="Sources"
      actions={
        <Link href={paths.sources} className="link">
          What was read
        </Link>
      }
    >
      <ul className="divide-y">
        {all.map((source) => (
          <li key={source.id} className="flex min-w-0 items-center gap-3 px-4 py-2.5">
            <div className="min-w-0 flex-1">
              <p className="truncate font-medium">{source.id}</p>
              <p className="text-xs text-dim">
                <SourceTypeTitle type={source.type} /> · <SourceAge source={source} />
              </p>
            </div>
            <StateBadge look={SOURCE_LOOKS[source.state]} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function OverviewPage(): ReactNode {
  const query = useOperation("overview.get", {}, { topics: ["volumes", "sources", "questions"] });
  return (
    <>
      <PageHeader title="Overview" actions={<ResetDemo />} />
      <Loaded query={query}>
        {(overview) => (
          <>
            <Totals overview={overview} />
            <CountedOnce />
            <DemoIncidents />
            <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-[minmax(0,6fr)_minmax(0,5fr)]">
              <Card
                title="Needs attention"
                actions={
                  <Link href={paths.findings()} className="link">
                    All findings
                  </Link>
                }
              >
                <Ranked ranked={overview.ranked} findings={overview.findings} />
              </Card>
              <div className="flex flex-col gap-4">
                <TroubleMap sections={overview.trouble} tally={overview.volumes} />
                <SourceAges />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}
