"use client";

import { KeyRound, Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useAction, useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import type { Column } from "@/components/ui/data-table";
import { PageHeader } from "@/components/ui/page-header";
import { PagedTable } from "@/components/ui/paged-table";
import { Empty } from "@/components/ui/states";
import { TimeAgo, TimeText } from "@/components/ui/values";
import { revokeToken } from "@/server/actions/tokens";
import type { Grant } from "@/server/model/principal";
import { listOf } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";
import { NewToken } from "./new-token";

type Token = OutputOf<"tokens.list">["items"][number];

function describeGrant({ role, sources, namespaces }: Grant): string {
  return [role, namespaces && `in ${listOf(namespaces)}`, sources && `on ${listOf(sources)}`].filter(Boolean).join(" ");
}

function Revoke({ token }: { token: Token }): ReactNode {
  const revoke = useAction(revokeToken);
  return (
    <Button
      size="sm"
      aria-label={`Revoke ${token.name}`}
      busy={revoke.isPending}
      onClick={() => revoke.mutate({ id: token.id })}
    >
      Revoke
    </Button>
  );
}

const COLUMNS: Column<Token>[] = [
  { id: "name", header: "Name", cell: ({ name }) => <span className="font-medium">{name}</span> },
  {
    id: "state",
    header: "State",
    cell: ({ state }) => <Badge tone={state === "active" ? "good" : "quiet"}>{state}</Badge>,
  },
  { id: "rights", header: "Rights", cell: ({ grants }) => grants.map(describeGrant).join("; ") },
  { id: "owner", header: "Created by", from: "md", cell: ({ owner }) => owner },
  { id: "used", header: "Last used", from: "md", cell: ({ lastUsedAt }) => <TimeAgo at={lastUsedAt} /> },
  { id: "expires", header: "Expires", from: "lg", cell: ({ expiresAt }) => <TimeText at={expiresAt} /> },
  { id: "actions", header: "", align: "right", cell: (token) => token.state === "active" && <Revoke token={token} /> },
];

export function Tokens(): ReactNode {
  const [making, setMaking] = useState(false);
  const list = useList([]);
  const tokens = useOperation("tokens.list", list.paging, { topics: ["audit"], keepPrevious: true });
  return (
    <>
      <PageHeader
        title="API tokens"
        description={
          <>
            For scripts and Prometheus. The routes are in the{" "}
            <a className="link" href="/api/v1/openapi.json" target="_blank">
              OpenAPI document
            </a>
            .
          </>
        }
        actions={
          <Button variant="primary" icon={Plus} onClick={() => setMaking(true)}>
            New token
          </Button>
        }
      />
      <Card>
        <PagedTable
          query={tokens}
          list={list}
          empty={
            <Empty icon={KeyRound} title="No tokens yet">
              A token has a role, can be limited to sources and namespaces, and always expires.
            </Empty>
          }
          label="API tokens"
          columns={COLUMNS}
          rowKey={({ id }) => id}
        />
      </Card>
      {making && <NewToken onClose={() => setMaking(false)} />}
    </>
  );
}
