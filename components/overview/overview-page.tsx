"use client";

import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { FindingRows } from "@/components/findings/finding-rows";
import { paths } from "@/components/paths";
import { CountedOnce } from "@/components/sources/counted-once";
import { NothingFound } from "@/components/sources/nothing-found";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded } from "@/components/ui/states";
import { count } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";
import { DemoIncidents, ResetDemo } from "./demo-incidents";
import { Totals } from "./totals";
import { TroubleMap } from "./trouble-map";

function NeedsAttention({ ranked, findings }: Pick<OutputOf<"overview.get">, "ranked" | "findings">): ReactNode {
  const total = Object.values(findings).reduce((sum, each) => sum + each.count, 0);
  const all = (
    <Link href={paths.findings()} className="link">
      {total === 1 ? "See the finding" : `See all ${count(total, "finding")}`}
    </Link>
  );
  return (
    <Card title="Needs attention" actions={total > 0 && all}>
      {total > 0 ? (
        <FindingRows rows={ranked} />
      ) : (
        <NothingFound title="All clear">
          Every source was read in full. Nothing is stuck, at risk or orphaned.
        </NothingFound>
      )}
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
            <NeedsAttention ranked={overview.ranked} findings={overview.findings} />
            <TroubleMap sections={overview.trouble} tally={overview.volumes} />
          </>
        )}
      </Loaded>
    </>
  );
}
