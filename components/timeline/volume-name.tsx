import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { lastPart } from "@/server/model/ref";
import { linkOfPageId } from "@/server/model/volume-address";
import type { VolumeNames } from "@/server/timeline/read/seen-volume";

/** What people last called it. */
export function nameOfRecorded({ id, claim, pv, diskId }: VolumeNames): string {
  return claim ?? pv ?? (diskId ? lastPart(diskId) : linkOfPageId(id).name);
}

export function DeletedBadge(): ReactNode {
  return (
    <Badge tone="neutral" icon={Trash2}>
      Deleted
    </Badge>
  );
}

export function VolumeLink({ volume }: { volume: VolumeNames }): ReactNode {
  return (
    <Link href={paths.volume(volume.id)} className="font-medium hover:text-accent">
      {nameOfRecorded(volume)}
    </Link>
  );
}
