import type { ReactNode } from "react";
import { Progress } from "@/components/ui/progress";
import { count, formatNumber } from "@/server/model/words";
import type { DriverSlots, NodeAttachments } from "@/server/views/node-attachments";

function describe({ used, limit }: DriverSlots, partial: boolean): string {
  const atLeast = partial ? "At least " : "";
  if (limit === null) return `${atLeast}${count(used, "volume")}, no limit`;
  if (partial && used === 0) return `Limit ${formatNumber(limit)}, use unknown`;
  return `${atLeast}${formatNumber(used)} of ${formatNumber(limit)} attached`;
}

function Driver({ slots, partial }: { slots: DriverSlots; partial: boolean }): ReactNode {
  const { driver, used, limit, nearlyFull } = slots;
  const isFull = limit !== null && used >= limit;
  const tone = isFull ? "danger" : nearlyFull ? "warning" : "info";
  return (
    <div data-tone={tone} className="space-y-1">
      <p className="flex justify-between gap-3">
        <span className="truncate text-dim" title={driver}>
          {driver}
        </span>{" "}
        <span className="whitespace-nowrap text-soft tabular-nums">{describe(slots, partial)}</span>
      </p>
      {limit !== null && !(partial && used === 0) && (
        <Progress label={`Attachments of ${driver}`} value={used} max={limit} tone={tone} />
      )}
      {nearlyFull && (
        <p className="font-medium text-tone">
          {isFull
            ? "Full. A pod that needs another such volume cannot start here."
            : `Nearly full. It has room for ${partial ? "at most " : ""}${formatNumber((limit ?? 0) - used)} more.`}
        </p>
      )}
    </div>
  );
}

/** A node's volumes against its limit for each CSI driver. */
export function AttachSlots({ attachments }: { attachments: NodeAttachments }): ReactNode {
  if (attachments.state === "limit-unread")
    return <p className="text-xs text-dim">Attach limit unknown: CSINodes could not be read.</p>;
  if (attachments.drivers.length === 0)
    return <p className="text-xs text-dim">No CSI driver sets an attach limit on this node.</p>;
  return (
    <div className="space-y-2 text-xs">
      {attachments.drivers.map((slots) => (
        <Driver key={slots.driver} slots={slots} partial={attachments.partial} />
      ))}
    </div>
  );
}
