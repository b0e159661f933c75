import { Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { count, MINUTE, SECOND } from "@/server/model/words";

/** How often to read a page of the trail again, since linking announces nothing. */
export function whileUnlinked(page: { unlinked: number } | undefined): number {
  return page?.unlinked ? 3 * SECOND : 10 * MINUTE;
}

export function UnlinkedNotice({ unlinked }: { unlinked: number | undefined }): ReactNode {
  if (!unlinked) return null;
  return (
    <Callout tone="warning" icon={Hourglass} title="Some entries may be missing from this list">
      {count(unlinked, "entry is", "entries are")} not linked to a volume yet. That is normal after an upgrade. Until it
      is done, a search finds them only by the names in their own text.
    </Callout>
  );
}
