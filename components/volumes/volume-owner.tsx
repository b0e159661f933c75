import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";
import { describeRef } from "@/server/model/ref";
import type { VolumeDetail } from "@/server/views/volume-detail";

function originOf({ ownerOrigin, head }: VolumeDetail): string {
  const { from, remembered } = ownerOrigin ?? {};
  const lead = remembered ? "Remembered from" : "From";
  if (!from) return `${lead} something outside your access`;
  if (from.uid !== head.uid) return `${lead} ${describeRef(from)}`;
  return head.kind === "Disk" ? "From its own tag" : "From its own label or annotation";
}

export function VolumeOwner({ volume }: { volume: VolumeDetail }): ReactNode {
  const { owner } = volume;
  if (owner === null) return <span className="text-dim">None found</span>;
  return (
    <>
      <Link href={paths.volumes({ by: "claim", view: "table", owner })} className="link">
        {owner}
      </Link>
      <span className="block text-xs text-dim">{originOf(volume)}</span>
    </>
  );
}
