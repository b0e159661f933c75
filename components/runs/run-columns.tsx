import { ClusterTag } from "@/components/clusters";
import { paths } from "@/components/paths";
import type { Column } from "@/components/ui/data-table";
import { Link } from "@/components/ui/link";
import { Absent, Bytes, TimeAgo } from "@/components/ui/values";
import type { RunSummary } from "@/server/views/run-view";
import { describeProgress, RunBar } from "./run-progress";
import { RunBadge } from "./run-status";

export const RUN_COLUMNS = {
  run: {
    id: "run",
    header: "Run",
    className: "wrap-anywhere",
    cell: ({ id, title, reason, target }) => (
      <>
        <Link href={paths.run(id)} className="font-medium hover:text-accent">
          {title}
        </Link>
        <p className="mt-0.5 line-clamp-1 text-xs text-dim">
          <ClusterTag source={target.source} /> {reason}
        </p>
      </>
    ),
  },
  status: { id: "status", header: "Status", cell: (run) => <RunBadge run={run} /> },
  progress: {
    id: "progress",
    header: "Done",
    from: "md",
    cell: (run) => (
      <div className="flex items-center gap-2 whitespace-nowrap tabular-nums">
        <div className="w-16 shrink-0">
          <RunBar run={run} />
        </div>
        {describeProgress(run)}
      </div>
    ),
  },
  freed: {
    id: "freed",
    header: "Freed",
    align: "right",
    from: "sm",
    cell: ({ freed }) => (freed.bytes > 0 ? <Bytes value={freed.bytes} /> : <Absent label="Nothing" />),
  },
  who: { id: "who", header: "By", from: "md", cell: ({ startedBy }) => startedBy },
  started: { id: "started", header: "Started", from: "sm", cell: ({ startedAt }) => <TimeAgo at={startedAt} /> },
} satisfies Record<string, Column<RunSummary>>;
