import type { ReactNode } from "react";
import { ClusterTag } from "@/components/clusters";
import { paths } from "@/components/paths";
import type { Column } from "@/components/ui/data-table";
import { Link } from "@/components/ui/link";
import { Absent, Bytes, Money } from "@/components/ui/values";
import { VerdictBadge } from "@/components/ui/verdict";
import { describeRef } from "@/server/model/ref";
import type { VolumeRow } from "@/server/views/volume-row";
import { IdleTime } from "./idle-time";
import { UsedCell } from "./used";

const UNKNOWN = <span className="text-dim">Unknown</span>;

function Lines({ children, note }: { children: ReactNode; note?: string | false | null }): ReactNode {
  return (
    <div className="max-w-36 sm:max-w-56 2xl:max-w-80">
      <div className="truncate">{children}</div>
      {note && (
        <div className="mt-0.5 truncate text-xs text-dim" title={note}>
          {note}
        </div>
      )}
    </div>
  );
}

function andMore(all: number): string | false {
  return all > 1 && `and ${all - 1} more`;
}

function Workload({
  volume: { actors, actorCount, actorNote, lastOwner, useUnknown },
}: {
  volume: VolumeRow;
}): ReactNode {
  const [actor] = actors;
  if (actor)
    return <Lines note={[actor.kind, actorNote, andMore(actorCount)].filter(Boolean).join(", ")}>{actor.name}</Lines>;
  if (useUnknown) return UNKNOWN;
  // Its former PVC is already its name.
  if (!lastOwner || lastOwner.kind === "PersistentVolumeClaim") return <Absent />;
  return (
    <Lines note="Last used by">
      <span className="text-soft" title={describeRef(lastOwner)}>
        {describeRef(lastOwner)}
      </span>
    </Lines>
  );
}

function Name({ volume }: { volume: VolumeRow }): ReactNode {
  const { id, title, name, what, storageClass, source, cluster } = volume;
  // Several PVs may have had PVCs of one name, and only their own names tell them apart.
  const note = [what, title === name ? storageClass : name].filter(Boolean).join(" · ");
  return (
    <div className="max-w-36 sm:max-w-60 2xl:max-w-96">
      <Link href={paths.volume(id)} title={title} className="block truncate font-medium hover:text-accent">
        {title}
      </Link>
      <div className="mt-0.5 flex items-center gap-x-1.5 text-xs text-dim max-sm:flex-wrap">
        <ClusterTag source={source} cluster={cluster} />{" "}
        <span className="truncate" title={note}>
          {note}
        </span>
      </div>
    </div>
  );
}

export const VOLUME_COLUMNS = {
  name: {
    id: "title",
    header: "Volume",
    sort: "ascending",
    cell: (volume) => <Name volume={volume} />,
  },
  verdict: {
    id: "verdict",
    header: "Verdict",
    sort: "ascending",
    cell: ({ verdict, reason }) => (
      <div className="max-w-24 sm:max-w-40 2xl:max-w-none">
        <Lines note={reason}>
          <VerdictBadge verdict={verdict} />
        </Lines>
      </div>
    ),
  },
  namespace: {
    id: "namespace",
    header: "Namespace",
    sort: "ascending",
    from: "md",
    cell: ({ namespace }) => <Lines>{namespace ?? <Absent />}</Lines>,
  },
  owner: {
    id: "owner",
    header: "Owner",
    sort: "ascending",
    from: "lg",
    cell: ({ owner }) =>
      owner === null ? (
        <Absent label="No owner" />
      ) : (
        <div className="max-w-28 truncate 2xl:max-w-48" title={owner}>
          {owner}
        </div>
      ),
  },
  actor: {
    id: "actor",
    header: "Workload",
    sort: "ascending",
    from: "md",
    cell: (volume) => <Workload volume={volume} />,
  },
  node: {
    id: "node",
    header: "Node",
    sort: "ascending",
    from: "md",
    cell: ({ nodes, nodeCount, nodeUnknown }) => (
      <Lines note={andMore(nodeCount)}>{nodes[0] ?? (nodeUnknown ? UNKNOWN : <Absent />)}</Lines>
    ),
  },
  idle: {
    id: "idle",
    header: "Idle",
    sort: "descending",
    from: "xl",
    cell: ({ idle, source, useUnknown }) => (useUnknown ? UNKNOWN : <IdleTime idle={idle} source={source} />),
  },
  size: {
    id: "size",
    header: "Size",
    sort: "descending",
    align: "right",
    cell: ({ bytes }) => <Bytes value={bytes} />,
  },
  used: {
    id: "used",
    header: "Used",
    sort: "descending",
    align: "right",
    from: "sm",
    cell: ({ used }) => <UsedCell used={used} />,
  },
  cost: {
    id: "cost",
    header: "Cost",
    sort: "descending",
    align: "right",
    from: "lg",
    cell: ({ monthlyCost }) => <Money value={monthlyCost} />,
  },
} satisfies Record<string, Column<VolumeRow>>;
