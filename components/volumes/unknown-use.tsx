"use client";

import { CircleHelp } from "lucide-react";
import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { count } from "@/server/model/words";

/** For a list of what is idle, which must not be taken to be all that might be. */
export function UnknownUse({ source }: { source?: string }): ReactNode {
  const filter = { use: "unknown", source };
  const unknown = useOperation("volumes.total", filter).data?.count;
  if (!unknown) return null;
  return (
    <Callout
      icon={CircleHelp}
      title="Volumes whose use is unknown are not listed here"
      actions={
        <ButtonLink size="sm" href={paths.volumes({ ...filter, by: "claim", view: "table" })}>
          See {count(unknown, "volume")}
        </ButtonLink>
      }
    >
      They may be in use right now: the workloads or PVCs that would show it were not read. Add those to the export, or
      let Unberth list them.
    </Callout>
  );
}
