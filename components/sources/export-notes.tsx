import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { Command } from "@/components/ui/command";
import { Disclosure } from "@/components/ui/disclosure";
import type { Skipped, SourceInfo } from "@/server/model/source";
import { formatNumber } from "@/server/model/words";

/** Up to this many names are shown without being asked for. */
const FEW = 3;

function SkippedGroup({ reason, command, count, names }: Skipped): ReactNode {
  const list = names.length > 0 && (
    <ul className="font-mono text-xs text-dim">
      {names.map((name, at) => (
        <li key={at}>{name}</li>
      ))}
      {count > names.length && <li>and {formatNumber(count - names.length)} more</li>}
    </ul>
  );
  return (
    <li className="space-y-1">
      <p>{reason}</p>
      {command && <Command>{command}</Command>}
      {names.length > FEW ? <Disclosure summary={`Show ${formatNumber(names.length)} names`}>{list}</Disclosure> : list}
    </li>
  );
}

export function hasNotes({ warnings, skipped }: Pick<SourceInfo, "warnings" | "skipped">): boolean {
  return Boolean(warnings?.length || skipped?.length);
}

/** What an export was warned of, and what was skipped in it. */
export function ExportNotes({ warnings = [], skipped = [] }: Pick<SourceInfo, "warnings" | "skipped">): ReactNode {
  const total = skipped.reduce((sum, { count }) => sum + count, 0);
  return (
    <>
      {warnings.map((warning) => (
        <Callout key={warning} tone="warning">
          <p className="text-[13px]">{warning}</p>
        </Callout>
      ))}
      {total > 0 && (
        <Callout title={`${formatNumber(total)} skipped`}>
          <ul className="space-y-3 text-[13px]">
            {skipped.map((group) => (
              <SkippedGroup key={group.reason} {...group} />
            ))}
          </ul>
        </Callout>
      )}
    </>
  );
}
