"use client";

import { MessageCircleQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { ClusterTags } from "@/components/clusters";
import { useOperation, useSession } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { paths } from "@/components/paths";
import { StateBadge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import type { Column } from "@/components/ui/data-table";
import { FilterChip, Segmented, Toolbar } from "@/components/ui/filters";
import { Link } from "@/components/ui/link";
import { TabIntro } from "@/components/ui/page-header";
import { PagedTable } from "@/components/ui/paged-table";
import { Empty, NoMatch } from "@/components/ui/states";
import { Absent, Bytes, Money, TimeAgo } from "@/components/ui/values";
import { capitalize, formatNumber, listOf } from "@/server/model/words";
import type { QuestionSummary } from "@/server/views/question-view";
import { POLL_MS, QUESTION_LOOKS } from "./looks";

export function describeAnswers({ count, kept, released }: QuestionSummary): string {
  const parts = { kept, released, unanswered: count - kept - released };
  return Object.entries(parts)
    .flatMap(([word, n]) => (n > 0 ? `${formatNumber(n)} ${word}` : []))
    .join(", ");
}

export const hasDeadline = ({ state }: QuestionSummary): boolean => state === "waiting" || state === "silent";

const COLUMNS: Column<QuestionSummary>[] = [
  {
    id: "volumes",
    header: "About",
    className: "wrap-anywhere",
    cell: ({ id, first, count, askedAt, askedBy, policy, sources }) => (
      <>
        <Link href={paths.question(id)} className="font-medium hover:text-accent">
          {capitalize(first)}
          {count > 1 && <span className="font-normal text-soft"> and {formatNumber(count - 1)} more</span>}
        </Link>
        <p className="mt-0.5 text-xs text-dim">
          Asked <TimeAgo at={askedAt} /> by {policy ? `policy ${policy}` : askedBy} <ClusterTags sources={sources} />
        </p>
      </>
    ),
  },
  { id: "owner", header: "Owner", className: "wrap-anywhere", cell: ({ owner }) => owner },
  { id: "state", header: "State", cell: ({ state }) => <StateBadge look={QUESTION_LOOKS[state]} /> },
  { id: "answers", header: "Answers", className: "text-soft", cell: describeAnswers },
  {
    id: "deadline",
    header: "Deadline",
    cell: (row) => (hasDeadline(row) ? <TimeAgo at={row.deadline} /> : <Absent label="No deadline runs" />),
  },
  { id: "size", header: "Size", align: "right", cell: ({ bytes }) => <Bytes value={bytes} /> },
  { id: "cost", header: "Cost", align: "right", from: "md", cell: ({ monthlyCost }) => <Money value={monthlyCost} /> },
];

const STATUSES = [
  { value: "", label: "Open" },
  { value: "closed", label: "Closed" },
];

function NoneOpen(): ReactNode {
  const session = useSession();
  if (!session) return null;
  if (session.principal.grants.length === 0)
    return (
      <Empty icon={MessageCircleQuestion} title="Nothing waits for your answer">
        Your earlier answers are under Closed, and you can still change them.
      </Empty>
    );
  return session.hasOwners ? (
    <Empty
      icon={MessageCircleQuestion}
      title="No question is open"
      narrows
      action={<ButtonLink href={paths.findings()}>See the findings</ButtonLink>}
    >
      Select findings, or open a volume, and choose Ask the owner.
    </Empty>
  ) : (
    <Empty icon={MessageCircleQuestion} title="No volume has an owner yet">
      Set <code>owners.label</code> in the config to the label that names a team. You can then ask that team before you
      delete its data.
    </Empty>
  );
}

export function QuestionsPage(): ReactNode {
  const list = useList(["status", "owner"], 25);
  const { status, owner } = list.filters;
  const session = useSession();
  const query = useOperation(
    "questions.list",
    { status: status ?? "open", owner, ...list.paging },
    { topics: ["questions"], keepPrevious: true, everyMs: POLL_MS },
  );
  const clearOwner = (): void => list.setFilters({ owner: null });
  const whom = session?.principal.grants.length === 0 ? listOf(session.teams) : null;
  const none = status === "closed" ? <Empty title="No question has been closed yet" narrows /> : <NoneOpen />;
  return (
    <>
      <TabIntro
        description={
          whom
            ? `Unused volumes that ${whom} was asked to keep or release.`
            : "What owners were asked about their unused volumes, and what they said."
        }
      />
      <Toolbar>
        <Segmented
          label="Status"
          value={status === "closed" ? status : ""}
          options={STATUSES}
          onChange={(next) => list.setFilters({ status: next })}
        />
        {owner && <FilterChip label={`Owner: ${owner}`} clear={clearOwner} />}
      </Toolbar>
      <Card>
        <PagedTable
          query={query}
          list={list}
          empty={owner ? <NoMatch clear={clearOwner} /> : none}
          label="Questions"
          columns={COLUMNS}
          rowKey={({ id }) => id}
          stacked
        />
      </Card>
    </>
  );
}
