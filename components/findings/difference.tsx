"use client";

import clsx from "clsx";
import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";
import { VERDICT_LOOKS } from "@/components/ui/verdict";
import { FINDING_VERDICTS } from "@/server/model/finding";
import { count, formatBytes } from "@/server/model/words";

interface DifferenceProps {
  /** The list that this stands beside. */
  beside: "findings" | "volumes";
  filters: Partial<Record<string, string>>;
  className?: string;
}

/** Says why the other list has another total for the same verdict. A filter that it lacks leaves nothing to compare. */
export function Difference({ beside, filters, className }: DifferenceProps): ReactNode {
  const { verdict: given, source, namespace, owner, ...others } = filters;
  const verdict = FINDING_VERDICTS.find((each) => each === given);
  const enabled = verdict !== undefined && !Object.values(others).some(Boolean);
  const shared = { verdict: verdict ?? "orphan", source, namespace, owner };
  const { data } = useOperation("findings.compare", shared, { enabled, topics: ["volumes"] });
  if (!enabled || !data || data.reasons.length === 0) return null;
  const [page, sum, noun, href] =
    beside === "findings"
      ? ["Volumes", data.volumes, "volume", paths.volumes({ ...shared, by: "claim", view: "table" })]
      : ["Findings", data.findings, "finding", paths.findings(shared)];
  return (
    <p className={clsx("text-[13px] text-dim", className)}>
      Under {VERDICT_LOOKS[verdict].label}, the {page} page lists{" "}
      <Link href={href} className="link">
        {count(sum.count, noun)}, {formatBytes(sum.bytes)}
      </Link>
      . {data.reasons.join(" ")}
    </p>
  );
}
