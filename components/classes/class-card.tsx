import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { ClusterTag } from "@/components/clusters";
import { paths } from "@/components/paths";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Badge } from "@/components/ui/badge";
import type { ButtonLook } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Progress } from "@/components/ui/progress";
import { Bytes, Unit } from "@/components/ui/values";
import type { Remedy } from "@/server/model/finding";
import { count, formatBytes, formatNumber } from "@/server/model/words";
import type { ClassRow, QuotaUse } from "@/server/extensions/volume-attributes-class/views/class-row";

const NEARLY_FULL = 0.85;

function QuotaBar({ use: { quota, resource, unit, used, hard } }: { use: QuotaUse }): ReactNode {
  const amount = unit === "bytes" ? `${formatBytes(used)} of ${formatBytes(hard)}` : `${used} of ${count(hard, "PVC")}`;
  return (
    <li className="space-y-1.5">
      <p className="flex flex-wrap justify-between gap-x-3 text-xs">
        <span className="wrap-anywhere text-dim" title={resource}>
          {quota}
        </span>
        <span className="tabular-nums">{amount}</span>
      </p>
      <Progress
        label={`${resource} in quota ${quota}`}
        value={used}
        max={hard}
        tone={used >= hard * NEARLY_FULL ? "warning" : "good"}
      />
    </li>
  );
}

/** A class's parameters, claims and quota use. */
export function ClassFacts({ row: { parameters, claims, bytes, quotas, quotaCount } }: { row: ClassRow }): ReactNode {
  return (
    <div className="space-y-4">
      <dl className="flex flex-wrap gap-1.5 font-mono text-xs">
        {Object.entries(parameters).map(([key, value]) => (
          <div key={key} className="flex gap-1.5 rounded border bg-sunken px-1.5 py-0.5 wrap-anywhere">
            <dt className="text-dim">{key}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <div className="flex flex-wrap items-baseline gap-x-5 gap-y-1.5">
        <span className="text-xl font-medium tabular-nums">
          {formatNumber(claims.current)} <Unit>{claims.current === 1 ? "PVC" : "PVCs"}</Unit>
        </span>
        {bytes > 0 && (
          <span className="text-xl font-medium">
            <Bytes value={bytes} />
          </span>
        )}
        {claims.arriving > 0 && <Badge tone="info">{count(claims.arriving, "unfinished change")}</Badge>}
        {claims.stale > 0 && <Badge tone="warning">{count(claims.stale, "stale target")}</Badge>}
      </div>
      <ul aria-label="Quota use" className="space-y-3">
        {quotas.map((use) => (
          <QuotaBar key={use.quota + use.resource} use={use} />
        ))}
        {quotaCount > quotas.length && (
          <li className="text-xs text-dim">And {count(quotaCount - quotas.length, "more limit")} with more room.</li>
        )}
        {quotaCount === 0 && <li className="text-xs text-dim">No ResourceQuota was found for it.</li>}
      </ul>
    </div>
  );
}

export function ClassAction({ row: { ref, deletedAt }, ...look }: { row: ClassRow } & ButtonLook): ReactNode {
  const remedy: Remedy =
    deletedAt === null
      ? { playbook: "change-classes", target: ref, title: "Move PVCs here" }
      : { playbook: "unblock-delete", target: ref, title: "Unblock the delete" };
  return <RemedyButton {...look} remedy={remedy} />;
}

export function TerminatingBadge({ row }: { row: ClassRow }): ReactNode {
  return (
    row.deletedAt !== null && (
      <Badge tone="danger" icon={Trash2}>
        Terminating
      </Badge>
    )
  );
}

export function ClassCard({ row }: { row: ClassRow }): ReactNode {
  const { ref, driver } = row;
  return (
    <section
      aria-label={`VolumeAttributesClass ${ref.name}`}
      className="flex min-w-0 flex-col rounded-lg border bg-surface"
    >
      <div className="flex-1 space-y-3 p-4">
        <header>
          <div className="flex flex-wrap items-center justify-between gap-2">
            <h2 className="text-base font-medium wrap-anywhere">{ref.name}</h2>
            <TerminatingBadge row={row} />
          </div>
          <p className="text-xs wrap-anywhere text-dim">
            {driver} <ClusterTag source={ref.source} />
          </p>
        </header>
        <ClassFacts row={row} />
      </div>
      <footer className="flex items-center justify-between gap-3 border-t px-4 py-2 text-[13px]">
        <Link href={paths.class(ref)} className="link py-1">
          {row.deletedAt === null ? "See its PVCs" : "See what still names it"}
        </Link>
        <ClassAction row={row} size="sm" />
      </footer>
    </section>
  );
}
