"use client";

import { PiggyBank } from "lucide-react";
import type { ReactNode } from "react";
import { ClusterTags } from "@/components/clusters";
import { paths } from "@/components/paths";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { Progress } from "@/components/ui/progress";
import { Empty } from "@/components/ui/states";
import { Bytes, Money, TimeAgo } from "@/components/ui/values";
import { formatBytes } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";

export function Quotas({ quotas }: Pick<OutputOf<"costs.get">, "quotas">): ReactNode {
  if (quotas.length === 0) return null;
  return (
    <Card title="Quota" padded>
      <ul className="space-y-4 text-[13px]">
        {quotas.map(({ source, limitBytes, usedBytes, orphanBytes }) => (
          <li key={source} className="space-y-1.5">
            <p className="flex flex-wrap justify-between gap-x-3">
              <span className="font-medium wrap-anywhere">{source}</span>
              <span>
                <Bytes value={usedBytes} /> of <Bytes value={limitBytes} />
              </span>
            </p>
            <Progress
              label={`Quota used in ${source}`}
              value={usedBytes}
              max={limitBytes}
              tone={usedBytes > 0.8 * limitBytes ? "warning" : "info"}
            />
            <p className="text-xs text-dim">
              Orphans take {formatBytes(orphanBytes)}, which is {Math.round((100 * orphanBytes) / limitBytes)}% of the
              quota.
            </p>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function NothingFreed(): ReactNode {
  return (
    <Empty icon={PiggyBank} title="Nothing freed yet" narrows>
      A run that deletes storage is counted here.
    </Empty>
  );
}

export function Savings({ latest }: Pick<OutputOf<"costs.savings">, "latest">): ReactNode {
  return (
    <Card title="Latest savings">
      {latest.length === 0 ? (
        <NothingFreed />
      ) : (
        <ul className="divide-y text-[13px]">
          {latest.map(({ id, title, endedAt, sources, bytes, monthlyCost }) => (
            <li key={id} className="flex items-baseline justify-between gap-3 px-4 py-2.5">
              <span className="min-w-0">
                <Link href={paths.run(id)} className="link wrap-anywhere">
                  {title}
                </Link>
                <span className="block text-xs text-dim">
                  <TimeAgo at={endedAt} /> <ClusterTags sources={sources} />
                </span>
              </span>
              {monthlyCost === null ? <Bytes value={bytes} /> : <Money value={monthlyCost} />}
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
