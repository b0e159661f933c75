import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { refKey } from "@/server/model/ref";
import { shortKind } from "@/server/model/short-kind";
import type { ObjectLabels } from "@/server/views/volume-objects";

export function VolumeLabels({ labels: all }: { labels: ObjectLabels[] }): ReactNode {
  return (
    <Card title="Labels" padded>
      {all.length === 0 && <p className="text-[13px] text-dim">No labels.</p>}
      <div className="space-y-3">
        {all.map(({ of, labels }) => (
          <div key={refKey(of)}>
            <h3 className="mb-1.5 caps text-dim">{of.kind === "Disk" ? "Disk tags" : shortKind(of.kind)}</h3>
            <ul className="flex flex-wrap gap-1">
              {labels.map(([key, value]) => (
                <li key={key} className="rounded-sm border bg-sunken px-1.5 font-mono text-xs leading-5 wrap-anywhere">
                  <span className="text-dim">{key}=</span>
                  {value}
                </li>
              ))}
            </ul>
          </div>
        ))}
      </div>
    </Card>
  );
}
