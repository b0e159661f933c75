"use client";

import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { useCluster } from "@/components/clusters";
import { useSources } from "@/components/data/use-sources";
import { paths } from "@/components/paths";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { listOf } from "@/server/model/words";

/** For a page that counts all sources: which exports add little or nothing to it, and where to see them. */
export function CountedOnce({ hrefOf = paths.findings }: { hrefOf?: typeof paths.findings }): ReactNode {
  const { cluster } = useCluster();
  const copies = useSources().all.filter(({ id, repeats }) => repeats.length > 0 && id !== cluster);
  if (copies.length === 0) return null;
  return (
    <Callout icon={Copy}>
      {copies.map(({ id, repeats }) => (
        <p key={id}>
          {id} has the same volumes as {listOf(repeats)}. They are counted once, as the newer source shows them.{" "}
          <Link href={hrefOf({ source: id })} className="link">
            See the export by itself
          </Link>
        </p>
      ))}
    </Callout>
  );
}
