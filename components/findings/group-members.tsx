"use client";

import { useState, type ComponentProps, type ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { Pager } from "@/components/ui/pager";
import { Loaded } from "@/components/ui/states";
import { FindingItem } from "./finding-item";
import type { Filters } from "./selecting";

const PAGE_SIZE = 20;

interface GroupMembersProps extends Pick<ComponentProps<typeof FindingItem>, "selecting" | "under"> {
  name: string;
  filters: Filters;
  sort?: string;
}

/** Read only once the group is opened. */
export function GroupMembers({ name, filters, sort, selecting, under }: GroupMembersProps): ReactNode {
  const [page, setPage] = useState(1);
  const paging = { limit: PAGE_SIZE, cursor: page > 1 ? String((page - 1) * PAGE_SIZE) : undefined };
  const query = useOperation("findings.members", { ...filters, ...paging, sort }, { keepPrevious: true });
  return (
    <section className="border-t bg-page">
      <Loaded query={query}>
        {({ items, total }) => (
          <>
            <ul aria-label={`In the group ${name}`} className="divide-y">
              {items.map((finding) => (
                <FindingItem key={finding.id} finding={finding} selecting={selecting} under={under} />
              ))}
            </ul>
            <Pager list={{ page, paging, setPage }} total={total} />
          </>
        )}
      </Loaded>
    </section>
  );
}
