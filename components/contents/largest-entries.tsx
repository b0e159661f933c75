import { File, FileQuestion, FileSymlink, Folder, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Progress } from "@/components/ui/progress";
import { Bytes } from "@/components/ui/values";
import type { Contents, TopEntry } from "@/server/model/contents";
import { sumOfBytes } from "@/server/model/lists";
import { count, formatBytes } from "@/server/model/words";

const ICONS: Record<TopEntry["type"], LucideIcon> = {
  folder: Folder,
  file: File,
  link: FileSymlink,
  other: FileQuestion,
};

/** A name in a right-to-left script must not reorder the text around it. */
export function FileName({ children }: { children: string }): ReactNode {
  return <bdi className="font-mono text-xs whitespace-pre-wrap text-ink">{children}</bdi>;
}

function Entry({ entry, of }: { entry: TopEntry; of: number }): ReactNode {
  const { name, type, bytes, files, partial } = entry;
  const Icon = ICONS[type];
  return (
    <li className="col-span-full grid grid-cols-subgrid items-center">
      <span className="flex min-w-0 items-center gap-2" title={name}>
        <Icon className="text-dim" aria-label={type} />
        <bdi className="truncate font-mono text-xs">{name}</bdi>
      </span>
      <Progress label={`Share of ${name}`} value={bytes} max={of} tone={partial ? "warning" : "info"} />
      <span className="text-right whitespace-nowrap">
        {partial && <span className="text-dim">≥ </span>}
        <Bytes value={bytes} />
      </span>
      <span className="text-right whitespace-nowrap text-dim tabular-nums max-sm:hidden">
        {/* A hard link counts once, so a folder that is not empty can have no file of its own. */}
        {type === "folder" && files > 0 && count(files, "file")}
      </span>
    </li>
  );
}

export function LargestEntries({ contents }: { contents: Contents }): ReactNode {
  const { largest, topEntries, usedBytes } = contents;
  if (largest.length === 0) return null;
  const others = topEntries - largest.length;
  return (
    <div className="space-y-2.5 p-4">
      <h3 className="caps text-dim">Largest in its root folder</h3>
      <ul className="grid grid-cols-[minmax(0,2fr)_minmax(3rem,3fr)_auto] gap-x-4 gap-y-2 sm:grid-cols-[minmax(0,2fr)_minmax(3rem,3fr)_auto_auto]">
        {largest.map((entry, index) => (
          <Entry key={index} entry={entry} of={usedBytes} />
        ))}
      </ul>
      {others > 0 && (
        <p className="text-dim">
          And {count(others, "smaller entry", "smaller entries")}, with{" "}
          {formatBytes(Math.max(0, usedBytes - sumOfBytes(largest)))}.
        </p>
      )}
    </div>
  );
}
