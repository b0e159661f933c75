"use client";

import { ScanEye } from "lucide-react";
import type { ReactNode } from "react";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Badge, StateBadge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Properties } from "@/components/ui/card";
import { Disclosure } from "@/components/ui/disclosure";
import { clusterRef } from "@/server/model/kubernetes/cluster";
import { ClaimSearches } from "@/server/model/kubernetes/search";
import { addUnder } from "@/server/model/lists";
import { isUnread } from "@/server/model/source";
import { listOf } from "@/server/model/words";
import type { SourceView } from "@/server/views/source-view";
import { ExportNotes } from "./export-notes";
import { KindsOutOfSight, SearchedKinds, UnreadKinds } from "./search-coverage";
import { SOURCE_LOOKS, SourceAge, SourceTypeTitle } from "./source-state";

type Kinds = SourceView["kinds"];

const shortName = ({ kind }: Kinds[number]): string => kind.split(".")[0] ?? kind;

/** Kinds that failed for one reason are told of once. */
function Problems({ kinds }: { kinds: Kinds }): ReactNode {
  const byCause = new Map<string, Kinds>();
  for (const kind of kinds.filter(isUnread)) {
    const cause = [kind.reason, kind.fix].filter(Boolean).join(" ");
    addUnder(byCause, cause, kind);
  }
  if (byCause.size === 0) return null;
  return (
    <Callout tone="warning" title="Not read in full">
      <ul className="space-y-2 text-[13px]">
        {[...byCause].map(([cause, unread]) => (
          <li key={cause}>
            <span className="font-medium text-ink">{listOf(unread.map(shortName), 5)}:</span> {cause}
          </li>
        ))}
      </ul>
    </Callout>
  );
}

/** Each system lists its main kinds first. */
function MainCounts({ kinds }: { kinds: Kinds }): ReactNode {
  const main = kinds.filter(({ kind, count }) => count && kind !== ClaimSearches.id).slice(0, 4);
  if (main.length === 0) return null;
  return (
    <dl className="flex flex-wrap gap-x-7 gap-y-2 rounded-md border bg-sunken px-3.5 py-2.5">
      {main.map((kind) => (
        <div key={kind.kind}>
          <dt className="text-xs text-dim">{shortName(kind)}</dt>
          <dd className="text-lg font-medium tabular-nums">{kind.count?.toLocaleString("en-US")}</dd>
        </div>
      ))}
    </dl>
  );
}

/** In full, or in each namespace that the source reads. */
function isRead({ state, readIn = [] }: Kinds[number]): boolean {
  return state === "complete" || (state === "out-of-scope" && readIn.length > 0);
}

function KindBadge({ state }: Pick<Kinds[number], "state">): ReactNode {
  if (state === "out-of-scope") return <Badge tone="quiet">out of sight</Badge>;
  return <Badge tone={state === "syncing" ? "info" : "warning"}>{state}</Badge>;
}

function Coverage({ kinds: all, scope, system }: SourceView): ReactNode {
  // A cluster could install what it lacks. What a cloud does not offer is no part of its coverage.
  const kinds = system === "cloud" ? all.filter(({ served }) => served) : all;
  const absent = kinds.filter(({ served }) => !served);
  const read = kinds.filter(isRead).length;
  return (
    <Disclosure summary={`Coverage: ${read} of ${kinds.length} kinds read${scope ? "" : " in full"}`}>
      <ul className="grid grid-cols-[repeat(auto-fill,minmax(min(100%,15rem),1fr))] gap-x-8 text-[13px]">
        {kinds
          .filter(({ served }) => served)
          .map((kind) => (
            <li key={kind.kind} title={kind.kind} className="flex h-8 items-center gap-2 border-b">
              <span className="flex-1 truncate text-soft">{shortName(kind)}</span>
              {!isRead(kind) && <KindBadge state={kind.state} />}
              {(isRead(kind) || kind.state !== "out-of-scope") && (
                <span className="tabular-nums">{kind.count?.toLocaleString("en-US")}</span>
              )}
            </li>
          ))}
      </ul>
      {absent.length > 0 && (
        <p className="text-xs wrap-anywhere text-dim">
          Not installed, so known to be empty: {absent.map(({ kind }) => kind).join(", ")}.
        </p>
      )}
    </Disclosure>
  );
}

export function SourceCard({ source }: { source: SourceView }): ReactNode {
  const { id, type, state, live, details, identity, limits = [], readOnlyReason, kinds, search, scope } = source;
  const toldBelow = ({ kind, state }: Kinds[number]): boolean => kind === ClaimSearches.id && state === "partial";
  const facts = Object.entries({ ...details, identity }).map(([name, value]): [string, ReactNode] => [
    name.replaceAll(/GiB|[A-Z][a-z]+/g, " $&"),
    value && <span className="font-mono text-xs">{value}</span>,
  ]);
  return (
    <section aria-label={id} className="space-y-4 rounded-lg border bg-surface p-4">
      <header className="flex flex-wrap items-start justify-between gap-3">
        <div className="min-w-0">
          <div className="flex flex-wrap items-center gap-2">
            <h2 className="text-base font-medium wrap-anywhere">{id}</h2>
            <StateBadge look={SOURCE_LOOKS[state]} />
            {!live && <Badge>Export</Badge>}
          </div>
          <p className="mt-0.5 text-[13px] text-dim">
            <SourceTypeTitle type={type} /> · <SourceAge source={source} />
          </p>
        </div>
        <div className="flex flex-wrap gap-2">
          {type === "kubernetes" && !scope && (
            <RemedyButton
              size="sm"
              disabledReason={(state === "syncing" || state === "failed") && "The cluster has to be read first."}
              remedy={{
                playbook: "teardown-cluster",
                target: clusterRef(id),
                title: "Tear down…",
              }}
            />
          )}
        </div>
      </header>
      {state !== "failed" && scope?.summary && <Callout icon={ScanEye}>{scope.summary}</Callout>}
      {scope?.problems.map((problem) => (
        <Callout key={problem} tone="warning">
          {problem}
        </Callout>
      ))}
      <Problems kinds={kinds.filter((kind) => !toldBelow(kind))} />
      {search && <UnreadKinds source={id} search={search} isScoped={Boolean(scope)} />}
      <ExportNotes {...source} />
      <MainCounts kinds={kinds} />
      <Properties
        items={[
          ...facts,
          ["Read-only", readOnlyReason],
          ["Space used", source.readings && <p className="text-[13px] text-soft">{source.readings.text}</p>],
          [
            "Limits",
            limits.length > 0 && (
              <ul className="space-y-1 text-[13px] text-soft">
                {limits.map((limit) => (
                  <li key={limit}>{limit}</li>
                ))}
              </ul>
            ),
          ],
        ]}
      />
      <Coverage {...source} />
      {search && <SearchedKinds source={id} search={search} />}
      {search && scope && <KindsOutOfSight search={search} />}
    </section>
  );
}
