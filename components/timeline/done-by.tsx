import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";
import type { EventItem } from "@/server/timeline/read/event-item";

/** Who is behind an event, as far as that is on record. */
export function DoneBy({ event: { run, manager, type, inferred } }: { event: EventItem }): ReactNode {
  if (run)
    return (
      <>
        Caused by{" "}
        <Link href={paths.run(run.id)} className="link">
          a run of Unberth's
        </Link>
        , for {run.who}
      </>
    );
  if (manager)
    return (
      <>
        Field manager <span className="font-mono text-soft">{manager}</span>
      </>
    );
  return inferred && type === "created" ? "Going by its creation time" : null;
}
