"use client";

import type { ReactNode } from "react";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Callout } from "@/components/ui/callout";
import { Command } from "@/components/ui/command";
import { Disclosure } from "@/components/ui/disclosure";
import { clusterRef } from "@/server/model/kubernetes/cluster";
import { DEFINITIONS } from "@/server/model/kubernetes/search";
import { addUnder } from "@/server/model/lists";
import type { SearchStatus } from "@/server/model/source";
import { count, listOf } from "@/server/model/words";
import { rbacRulesFor } from "./rbac-rules";

interface SearchProps {
  source: string;
  search: SearchStatus;
}

function Decide({ source, title }: { source: string; title: string }): ReactNode {
  return <RemedyButton size="sm" remedy={{ playbook: "settle-kind", target: clusterRef(source), title }} />;
}

/** The kinds of custom resource that could name a claim and cannot be read, and the two ways to settle that. */
export function UnreadKinds({ source, search, isScoped }: SearchProps & { isScoped: boolean }): ReactNode {
  const unread = search.unread.filter((kind) => !(isScoped && kind.forbidden));
  if (unread.length === 0) return null;
  const forbidden = unread.flatMap((kind) => (kind.forbidden ? kind.resource : []));
  const failures = new Map<string, string[]>();
  for (const { resource, reason } of unread.filter((kind) => !kind.forbidden)) addUnder(failures, reason, resource);
  const canDecide = unread.every(({ resource }) => resource !== DEFINITIONS);
  return (
    <Callout
      tone="warning"
      title={
        canDecide
          ? `${count(unread.length, "kind")} of custom resource could name a PVC, and cannot be read`
          : "Custom resources cannot be searched"
      }
    >
      <p className="text-[13px]">Unused PVCs here are unknown, and cannot be deleted, until you fix this.</p>
      {[...failures].map(([reason, resources]) => (
        <p key={reason} className="text-[13px]">
          <span className="font-medium text-ink">{listOf(resources, 5)}:</span> {reason}
        </p>
      ))}
      {forbidden.length > 0 && (
        <>
          <p className="text-[13px]">
            Add these rules to Unberth&apos;s ClusterRole. In the Helm chart they go under <code>rbac.extraRules</code>.
          </p>
          <Command label="Copy rules">{rbacRulesFor(forbidden)}</Command>
        </>
      )}
      {canDecide && <Decide source={source} title="Say that they hold no PVCs…" />}
    </Callout>
  );
}

/** For a source that reads only some namespaces, to which a refused kind is no fault. */
export function KindsOutOfSight({ search: { unread } }: Pick<SearchProps, "search">): ReactNode {
  const refused = unread.flatMap(({ forbidden, resource }) => (forbidden ? resource : []));
  if (refused.length === 0) return null;
  return (
    <Disclosure summary={`Custom resources: ${count(refused.length, "kind")} out of sight`}>
      <p className="text-[13px] text-soft">
        These could name a PVC, and may not be listed. To have them searched, ask for these rules. A kind that has no
        namespace needs a ClusterRole.
      </p>
      <Command label="Copy rules">{rbacRulesFor(refused)}</Command>
    </Disclosure>
  );
}

export function SearchedKinds({ source, search: { searched, holdNoClaims } }: SearchProps): ReactNode {
  if (searched.length + holdNoClaims.length === 0) return null;
  const aside = holdNoClaims.length > 0 ? `, ${holdNoClaims.length} set aside` : "";
  return (
    <Disclosure summary={`Custom resources: ${count(searched.length, "kind")} searched for PVCs${aside}`}>
      {searched.length > 0 && <p className="text-xs wrap-anywhere text-dim">Searched: {searched.join(", ")}.</p>}
      {holdNoClaims.length > 0 && (
        <>
          <p className="text-xs wrap-anywhere text-dim">
            Set aside, because a person or the config says that they hold no PVCs: {holdNoClaims.join(", ")}.
          </p>
          <Decide source={source} title="Change which kinds are set aside…" />
        </>
      )}
    </Disclosure>
  );
}
