"use client";

import { Clock, Hourglass, RotateCcw, Snowflake } from "lucide-react";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useOperation, useSession } from "@/components/data/hooks";
import { useSources } from "@/components/data/use-sources";
import { paths } from "@/components/paths";
import { PausedPoliciesBanner } from "@/components/policies/paused-banner";
import { FallbackNote } from "@/components/sources/out-of-sight";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Progress } from "@/components/ui/progress";
import { describeClockSkew } from "@/server/model/source";
import { count, listOf, sentences } from "@/server/model/words";
import type { SourceHealth } from "@/server/views/source-view";

const MOST_SOURCES = 4;

function FirstSync({ sources }: { sources: SourceHealth[] }): ReactNode {
  return (
    <Callout
      tone="info"
      icon={Hourglass}
      title={`Reading ${listOf(sources.map(({ id }) => id))} for the first time. Nothing there is called an orphan until that is done.`}
    >
      {sources.slice(0, MOST_SOURCES).map(({ id, kindsRead, kinds, objects }) => (
        <div key={id} className="max-w-md space-y-1 pt-1 text-[13px] tabular-nums">
          <Progress label={`Reading ${id}`} tone="info" value={kindsRead} max={kinds} />
          <p>
            {id}: {kindsRead} of {count(kinds, "kind")}
            {objects !== null && `, ${count(objects, "object")} so far`}
          </p>
        </div>
      ))}
    </Callout>
  );
}

function causeOf({ state, reason, unread, scope }: SourceHealth): string {
  const ofKinds = state === "failed" ? reason : unread.length > 0 && `Not read: ${listOf(unread)}.`;
  return sentences(...(scope?.problems ?? []), ofKinds || undefined);
}

function Unreadable({ sources }: { sources: SourceHealth[] }): ReactNode {
  const [first] = sources;
  const failed = sources.every(({ state }) => state === "failed");
  const cause = sources.length === 1 && first ? causeOf(first) : null;
  return (
    <Callout
      tone="warning"
      title={`${listOf(sources.map(({ id }) => id))} could not be read${failed ? "" : " in full"}`}
      actions={
        <ButtonLink size="sm" href={paths.sources}>
          See what is missing
        </ButtonLink>
      }
    >
      <p>Counts may be too low, and a volume that could not be checked is unknown, never an orphan. {cause}</p>
    </Callout>
  );
}

/** What holds for every page. */
export function Banners(): ReactNode {
  const { notice, demo } = useSession() ?? {};
  // There, each source says what it lacks.
  const isToldBelow = usePathname() === paths.sources;
  const { syncing, unreadable, skewed } = useSources();
  const freeze = useOperation("freeze.get", {}, { topics: ["settings"] }).data;
  return (
    <>
      {notice && <Callout tone="info">{notice}</Callout>}
      {freeze?.frozen && (
        <Callout tone="info" icon={Snowflake} title={`All changes are frozen${freeze.by ? ` by ${freeze.by}` : ""}`}>
          {freeze.reason}
        </Callout>
      )}
      <PausedPoliciesBanner />
      {skewed.slice(0, MOST_SOURCES).map((source) => (
        <Callout key={source.id} tone="warning" icon={Clock} title={describeClockSkew(source)}>
          Times shown here and in the audit trail may be off. Verdicts go by the cluster&apos;s clock. Correct the clock
          that is wrong.
        </Callout>
      ))}
      {syncing.length > 0 && <FirstSync sources={syncing} />}
      <FallbackNote />
      {demo?.isResetting ? (
        <Callout tone="info" icon={RotateCcw} title="The demo is being reset">
          Its clusters and clouds are starting again. Until they are back, counts are too low and some volumes are
          unknown.
        </Callout>
      ) : (
        unreadable.length > 0 && !isToldBelow && <Unreadable sources={unreadable} />
      )}
    </>
  );
}
