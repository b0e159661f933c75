"use client";

import { ChevronRight, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { useSession } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Command } from "@/components/ui/command";
import { Link } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Empty, Loaded } from "@/components/ui/states";
import { TimeUntil } from "@/components/ui/values";
import { hasRoleEverywhere } from "@/server/model/principal";
import { formatNumber } from "@/server/model/words";
import type { PolicyView } from "@/server/policies/policy-view";
import { dueNow } from "./due-now";
import { Figures } from "./figures";
import { Notices } from "./notices";
import { PauseButton } from "./pause";
import { ModeBadge, PolicySentence } from "./sentence";
import { usePolicyRead } from "./use-policy-read";

const EXAMPLE = `policies:
  - name: ci-leftovers
    match: { namespaces: ["ci-*"] }
    idleFor: 6h
    action: quarantine
    purgeAfter: 2d
    maxPerDay: 100
    mode: preview`;

function NoPolicies(): ReactNode {
  const principal = useSession()?.principal;
  const limited = principal && !hasRoleEverywhere(principal, "viewer");
  return (
    <Card>
      <Empty icon={Workflow} title={limited ? "No policy covers your volumes" : "No policy yet"}>
        Add one to the config file, and restart. In preview it changes nothing, and this page shows what it would do.
      </Empty>
      <div className="mx-auto -mt-6 max-w-md px-4 pb-12">
        <Command label="Copy the example">{EXAMPLE}</Command>
      </div>
    </Card>
  );
}

function WhatNext({ policy }: { policy: PolicyView }): ReactNode {
  const { mode, paused, heldBack, rows } = policy;
  const will = mode === "enforce" && !paused && !heldBack ? "will" : "would";
  const due = dueNow(policy);
  if (due) return `It ${will} now ${due}.`;
  const timed = [...rows.planned, ...rows.quarantined].flatMap(({ at, next }) =>
    at === null || next === "skip" ? [] : { at, next },
  );
  const [first] = timed.sort((a, b) => a.at - b.at);
  if (!first) return "Nothing is due.";
  return (
    <>
      It {will} next {first.next} <TimeUntil at={first.at} />.
    </>
  );
}

function PolicyCard({ policy }: { policy: PolicyView }): ReactNode {
  const { name, hash, mode, paused, counts } = policy;
  return (
    <section aria-label={name} className="min-w-0 overflow-clip rounded-lg border bg-surface">
      <div className="space-y-3 p-4">
        <header className="flex flex-wrap items-center gap-x-3 gap-y-2">
          <h2 className="text-base font-medium wrap-anywhere">
            <Link href={paths.policy(name)} className="hover:underline">
              {name}
            </Link>
          </h2>
          <ModeBadge policy={policy} />
          <span title={`SHA-256 of its text: ${hash}`} className="font-mono text-xs text-dim max-sm:hidden">
            {hash.slice(0, 12)}
          </span>
          {(paused || mode === "enforce") && (
            <span className="ml-auto">
              <PauseButton policy={policy} size="sm" />
            </span>
          )}
        </header>
        <PolicySentence policy={policy} />
        <Notices policy={policy} />
      </div>
      <Figures policy={policy} className="border-y" />
      <footer className="flex flex-wrap items-center gap-x-3 gap-y-1 bg-sunken py-2 pr-2 pl-4 text-[13px] text-soft">
        <span>
          <WhatNext policy={policy} />
        </span>
        {counts.skipped > 0 && (
          <Link href={paths.policy(name, "skipped")} className="link">
            {formatNumber(counts.skipped)} skipped
          </Link>
        )}
        <ButtonLink href={paths.policy(name)} size="sm" variant="ghost" className="ml-auto">
          See its volumes <ChevronRight />
        </ButtonLink>
      </footer>
    </section>
  );
}

export function PoliciesPage(): ReactNode {
  const list = useList([], 20);
  const query = usePolicyRead("policies.list", list.paging);
  return (
    <>
      <PageHeader
        title="Policies"
        description="Policies clean up orphans for you, and are set in the config file. A policy always puts a volume in the recycle bin before it deletes it."
      />
      <Loaded query={query}>
        {({ items, total }) => (
          <>
            {total === 0 && <NoPolicies />}
            {items.map((policy) => (
              <PolicyCard key={policy.name} policy={policy} />
            ))}
            <Pager list={list} total={total} bare />
          </>
        )}
      </Loaded>
    </>
  );
}
