"use client";

import { History } from "lucide-react";
import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { lastPart, qualifiedName } from "@/server/model/ref";
import { linkOfPageId } from "@/server/model/volume-address";
import { count } from "@/server/model/words";
import { Time } from "./when";

const MOST_SHOWN = 3;

/** A name comes back, and whoever follows an old link must not take this volume for the one that they knew. */
export function Namesakes({ id, createdAt }: { id: string; createdAt: number | null }): ReactNode {
  const { data } = useOperation("timeline.namesakes", { id, limit: MOST_SHOWN }, { topics: ["timeline"] });
  if (!data?.total) return null;
  const { items, total } = data;
  const areEarlier = items.every((other) => createdAt === null || other.createdAt <= createdAt);
  return (
    <Callout icon={History} title={`${count(total, `${areEarlier ? "earlier" : "other"} volume`)} had this name`}>
      <ul className="space-y-1 text-[13px]">
        {items.map(({ id: other, pv, diskId, createdAt: made, deleted, deletedAt }) => (
          <li key={other}>
            <Link href={paths.volume(other)} className="link">
              {pv ? `PV ${pv}` : diskId ? `Disk ${lastPart(diskId)}` : "A PVC with no PV"}
            </Link>
            : created <Time at={made} />
            {deletedAt !== null && (
              <>
                , deleted <Time at={deletedAt} />
              </>
            )}
            {deleted === false && ", and still there"}
          </li>
        ))}
        {total > items.length && (
          <li>
            <Link href={paths.timeline({ q: qualifiedName(linkOfPageId(id)) })} className="link">
              See them all in the timeline
            </Link>
          </li>
        )}
      </ul>
    </Callout>
  );
}
