"use client";

import { useMutation } from "@tanstack/react-query";
import { Download, ScrollText, ShieldAlert, ShieldCheck } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useCluster } from "@/components/clusters";
import { queryUrl, read } from "@/components/data/client";
import { useOperation } from "@/components/data/hooks";
import { useList } from "@/components/data/use-list";
import { Button, ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { CursorPager } from "@/components/ui/cursor-pager";
import { TabIntro } from "@/components/ui/page-header";
import { Empty, Loaded, NoMatch } from "@/components/ui/states";
import { count } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";
import { AUDIT_FILTERS, auditInput, AuditToolbar } from "./audit-filters";
import { AuditTable } from "./audit-table";
import { UnlinkedNotice, whileUnlinked } from "./unlinked-notice";

const PAGE_SIZE = 50;

function Verification({
  result: { intact, entries, head, brokenAt, problem },
}: {
  result: OutputOf<"audit.verify">;
}): ReactNode {
  if (!intact)
    return (
      <Callout
        role="alert"
        tone="danger"
        icon={ShieldAlert}
        title={`The chain is broken${brokenAt === null ? "" : ` at entry ${brokenAt}`}`}
      >
        {problem}
      </Callout>
    );
  return (
    <Callout
      role="alert"
      tone="good"
      icon={ShieldCheck}
      title={`The chain is intact: ${count(entries, "entry", "entries")} checked`}
    >
      {head && (
        <p>
          Entry {head.sequence} has the hash <code className="font-mono text-xs">{head.hash}</code>.
        </p>
      )}
    </Callout>
  );
}

export function AuditPage(): ReactNode {
  const { filters, setFilters } = useList(AUDIT_FILTERS);
  const [cursor, setCursor] = useQueryState("cursor");
  const { cluster } = useCluster();
  const input = auditInput(filters);
  const query = useOperation(
    "audit.list",
    { ...input, manifests: false, limit: PAGE_SIZE, cursor: cursor ?? undefined },
    { topics: ["audit"], keepPrevious: true, everyMs: whileUnlinked },
  );
  const verify = useMutation({
    mutationFn: () => read("audit.verify", {}),
    onError: (error) => toast.error(error.message),
  });

  const set: typeof setFilters = (changed) => {
    setFilters(changed);
    void setCursor(null);
  };
  const empty = Object.values(filters).some(Boolean) ? (
    <NoMatch clear={() => set(Object.fromEntries(AUDIT_FILTERS.map((name) => [name, null])))} />
  ) : (
    <Empty icon={ScrollText} title="Nothing is on record yet" narrows>
      Every change is written here before it is made, and so is every refusal.
    </Empty>
  );
  const actions = (
    <>
      {(["csv", "json"] as const).map((format) => (
        <ButtonLink
          key={format}
          icon={Download}
          download
          href={queryUrl("audit.export", { ...input, format }, cluster)}
        >
          {format.toUpperCase()}
        </ButtonLink>
      ))}
      <Button variant="primary" icon={ShieldCheck} busy={verify.isPending} onClick={() => verify.mutate()}>
        Verify
      </Button>
    </>
  );
  return (
    <>
      <TabIntro
        description="Who did what and why, including what was refused or failed. Verify checks that no entry was changed afterwards."
        actions={actions}
      />
      {verify.data && <Verification result={verify.data} />}
      <AuditToolbar filters={filters} set={set} />
      {(filters.q || filters.volume) && <UnlinkedNotice unlinked={query.data?.unlinked} />}
      <Card>
        <Loaded query={query}>
          {(page) => (
            <>
              {page.items.length === 0 ? empty : <AuditTable label="Audit trail" entries={page.items} />}
              <CursorPager
                noun={["entry", "entries"]}
                page={page}
                cursor={cursor}
                goTo={(next) => void setCursor(next, { history: "push", scroll: true })}
              />
            </>
          )}
        </Loaded>
      </Card>
    </>
  );
}
