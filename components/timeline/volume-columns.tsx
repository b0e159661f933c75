"use client";

import { ClusterTag } from "@/components/clusters";
import { CopyButton } from "@/components/ui/command";
import type { Column } from "@/components/ui/data-table";
import { Absent, Bytes, TimeAgo } from "@/components/ui/values";
import type { VolumeNames } from "@/server/timeline/read/seen-volume";
import { DeletedBadge, VolumeLink } from "./volume-name";

export const RECORDED_COLUMNS: Column<VolumeNames>[] = [
  {
    id: "volume",
    header: "Volume",
    className: "wrap-anywhere",
    cell: (volume) => (
      <>
        <VolumeLink volume={volume} />
        <span className="block text-xs text-dim">
          {volume.claim && volume.pv && `PV ${volume.pv}`} <ClusterTag source={volume.source} />
        </span>
      </>
    ),
  },
  {
    id: "disk",
    header: "Disk",
    className: "wrap-anywhere",
    cell: ({ diskId }) =>
      diskId ? (
        <span className="flex items-center gap-1 font-mono text-xs">
          {diskId}
          <CopyButton text={diskId} label="Copy the disk's id" />
        </span>
      ) : (
        <Absent />
      ),
  },
  { id: "owner", header: "Owner", from: "lg", className: "wrap-anywhere", cell: ({ owner }) => owner ?? <Absent /> },
  { id: "size", header: "Size", align: "right", from: "md", cell: ({ bytes }) => <Bytes value={bytes} /> },
  {
    id: "state",
    header: "State",
    cell: ({ deleted, deletedAt }) =>
      deleted ? (
        <span className="flex flex-wrap items-center gap-x-2">
          <DeletedBadge /> <TimeAgo at={deletedAt} />
        </span>
      ) : (
        <span className="text-soft">{deleted === null ? "Outside your access now" : "Present"}</span>
      ),
  },
];
