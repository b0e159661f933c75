import type { ReactNode } from "react";
import { Progress } from "@/components/ui/progress";
import { formatNumber, listOf } from "@/server/model/words";
import type { DriverSlots, NodeAttachments } from "@/server/views/node-attachments";

function Meter({ slots, limit, partial }: { slots: DriverSlots; limit: number; partial: boolean }): ReactNode {
  const { driver, used, nearlyFull } = slots;
  const [isFull, isUnknown] = [used >= limit, partial && used === 0];
  const tone = isFull ? "danger" : nearlyFull ? "warning" : "info";
  return (
    <div data-tone={tone} className="space-y-1">
      <p className="flex justify-between gap-3">
        <span className="truncate" title={driver}>
          {driver}
        </span>{" "}
        <span className="whitespace-nowrap text-soft tabular-nums">
          {isUnknown
            ? `Limit ${formatNumber(limit)}, use unknown`
            : `${partial ? "At least " : ""}${formatNumber(used)} of ${formatNumber(limit)} attached`}
        </span>
      </p>
      {!isUnknown && <Progress label={`Attachments of ${driver}`} value={used} max={limit} tone={tone} />}
      {nearlyFull && (
        <p className="font-medium text-tone">
          {isFull
            ? "Full. A pod that needs another such volume cannot start here."
            : `Nearly full. It has room for ${partial ? "at most " : ""}${formatNumber(limit - used)} more.`}
        </p>
      )}
    </div>
  );
}

/** A node's volumes against its limit for each CSI driver. */
export function AttachSlots({ attachments }: { attachments: NodeAttachments }): ReactNode {
  if (attachments.state === "limit-unread")
    return <p className="text-xs text-dim">Attach limit unknown: CSINodes could not be read.</p>;
  const { drivers, partial } = attachments;
  const unlimited = drivers.flatMap(({ driver, limit }) => (limit === null ? driver : []));
  if (unlimited.length === drivers.length)
    return <p className="text-xs text-dim">No CSI driver sets an attach limit on this node.</p>;
  return (
    <div className="space-y-2 text-xs text-dim">
      {drivers.map(
        (slots) =>
          slots.limit !== null && <Meter key={slots.driver} slots={slots} limit={slots.limit} partial={partial} />,
      )}
      {unlimited.length > 0 && <p className="wrap-anywhere">No limit for {listOf(unlimited)}.</p>}
    </div>
  );
}
