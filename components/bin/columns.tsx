"use client";

import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { ClusterTag } from "@/components/clusters";
import { paths } from "@/components/paths";
import { PolicyLink } from "@/components/plans/policy-link";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Badge } from "@/components/ui/badge";
import type { Column } from "@/components/ui/data-table";
import { Link } from "@/components/ui/link";
import type { Tone } from "@/components/ui/tone";
import { Bytes, Money, TimeAgo } from "@/components/ui/values";
import { describeOther } from "@/components/volumes/moved-panel";
import { lastPart } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import type { BinRow, CopyRow } from "@/server/views/bin";
import { RestoreButton } from "./restore-button";

const COPY_TONES: Record<CopyRow["state"], Tone> = {
  usable: "good",
  creating: "info",
  deleting: "quiet",
  failed: "danger",
};
const PURGE_EARLY = { overrule: ["quarantine", "grace"], overruleReason: "Purged from the recycle bin." };

const AMOUNTS: Column<BinRow | CopyRow>[] = [
  { id: "size", header: "Size", align: "right", cell: ({ bytes }) => <Bytes value={bytes} /> },
  { id: "cost", header: "Cost", align: "right", from: "md", cell: ({ monthlyCost }) => <Money value={monthlyCost} /> },
];

function Note({ children }: { children: ReactNode }): ReactNode {
  return <span className="block text-xs text-dim">{children}</span>;
}

function RunLink({ id }: { id: string | null }): ReactNode {
  return (
    id && (
      <Link href={paths.run(id)} className="link whitespace-nowrap">
        Open the run
      </Link>
    )
  );
}

function End({ at, expired }: { at: number | null; expired: boolean }): ReactNode {
  return (
    <span className="flex flex-wrap items-center gap-x-2">
      {expired && <Badge tone="orphan">Expired</Badge>}
      <TimeAgo at={at} />
    </span>
  );
}

function Actions({ children }: { children: ReactNode }): ReactNode {
  return <span className="flex flex-wrap gap-1.5 sm:flex-nowrap sm:justify-end">{children}</span>;
}

export const QUARANTINE_COLUMNS: Column<BinRow>[] = [
  {
    id: "name",
    header: "Volume",
    className: "wrap-anywhere",
    cell: ({ id, name, claim, was, target, cluster, purgeStopped, purgeWaits, purgeRunId, policy, move }) => (
      <>
        <Link href={paths.volume(id)} className="font-medium hover:underline">
          {claim ?? name}
        </Link>{" "}
        <ClusterTag source={target.source} cluster={cluster} />
        <Note>
          {move
            ? "Its old PV"
            : claim && was !== "claim"
              ? `Its ${was} ${name}`
              : was === "claim"
                ? "PVC"
                : capitalize(was)}
          {policy && (
            <>
              , put here by policy <PolicyLink name={policy} />
            </>
          )}
        </Note>
        {purgeWaits && (
          <span className="mt-1 block text-xs">
            <Badge tone="info">Purge waits</Badge> {purgeWaits} <RunLink id={purgeRunId} />
          </span>
        )}
        {move && (
          <span className="mt-1 block text-xs text-soft">
            <Badge tone="info">Moved</Badge> <TimeAgo at={move.at} /> to PV {move.other.name} ({describeOther(move)})
          </span>
        )}
        {purgeStopped && (
          <span className="mt-1 block text-xs">
            <Badge tone="warning">Purge stopped</Badge> {purgeStopped} Restore it, or purge it yourself.{" "}
            <RunLink id={purgeRunId} />
          </span>
        )}
      </>
    ),
  },
  {
    id: "until",
    header: "Quarantine ends",
    cell: ({ until, expired }) => <End at={until} expired={expired} />,
  },
  {
    id: "then",
    header: "After that",
    from: "lg",
    cell: ({ purgesItself, purgeStopped, move }) =>
      purgesItself ? (
        <Badge tone="danger">Deleted automatically</Badge>
      ) : (
        <span className="text-soft">
          {purgeStopped ? "A person decides" : move ? "Listed as an orphan" : "Listed as an orphan again"}
        </span>
      ),
  },
  ...AMOUNTS,
  {
    id: "actions",
    header: "",
    align: "right",
    cell: ({ target, move }) => (
      <Actions>
        {move?.back ? (
          <RemedyButton size="sm" variant="primary" icon={Undo2} remedy={move.back} />
        ) : (
          <RestoreButton target={target} />
        )}
        <RemedyButton size="sm" remedy={{ playbook: "delete-orphan", target, title: "Purge…", options: PURGE_EARLY }} />
      </Actions>
    ),
  },
];

export const COPY_COLUMNS: Column<CopyRow>[] = [
  {
    id: "of",
    header: "Copy of",
    className: "wrap-anywhere",
    cell: ({ of, form, target, cluster }) => (
      <>
        <span className="font-medium">{capitalize(of)}</span> <ClusterTag source={target.source} cluster={cluster} />
        <Note>
          {capitalize(form)} {lastPart(target.name)} in {target.source}
        </Note>
      </>
    ),
  },
  { id: "state", header: "State", cell: ({ state }) => <Badge tone={COPY_TONES[state]}>{state}</Badge> },
  { id: "made", header: "Created", from: "lg", cell: ({ createdAt }) => <TimeAgo at={createdAt} /> },
  { id: "expires", header: "Expires", cell: ({ expiresAt, expired }) => <End at={expiresAt} expired={expired} /> },
  ...AMOUNTS,
  {
    id: "actions",
    header: "",
    align: "right",
    cell: ({ target, state }) => (
      <Actions>
        <RemedyButton
          size="sm"
          disabledReason={state !== "usable" && "Only a usable copy can be restored."}
          remedy={{ playbook: "restore-copy", target, title: "Restore…" }}
        />
        <RemedyButton
          size="sm"
          disabledReason={state === "deleting" && "It is being deleted."}
          remedy={{ playbook: "delete-copy", target, title: "Delete…" }}
        />
      </Actions>
    ),
  },
];
