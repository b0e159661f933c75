"use client";

import { useMutation } from "@tanstack/react-query";
import { FileUp, FolderUp, type LucideIcon } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState, type ComponentProps, type ReactNode } from "react";
import { fetchJson } from "@/components/data/client";
import { useCannotPlan } from "@/components/data/hooks";
import { paths, withParams } from "@/components/paths";
import { hasNotes } from "@/components/sources/export-notes";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { Command } from "@/components/ui/command";
import { OptionField, TextField } from "@/components/ui/field";
import { Link } from "@/components/ui/link";
import { count, formatBytes, listOf } from "@/server/model/words";
import type { OutputOf } from "@/server/operations";
import { folderNameOf, packFolder } from "./pack-folder";

function upload(files: File[], complete: boolean, takenAt: string): Promise<OutputOf<"imports.add">> {
  const url = withParams("/api/v1/imports", {
    files: JSON.stringify(files.map(({ name, size }) => ({ name, size }))),
    complete,
    asOf: takenAt && new Date(takenAt).toISOString(),
  });
  return fetchJson(url, {
    method: "POST",
    headers: { "content-type": "application/octet-stream" },
    body: new Blob(files),
  });
}

/** Findings lie in whichever source holds their subject, so one of several sources is no filter for them all. */
function findingsOf({ sources }: OutputOf<"imports.add">): string {
  return paths.findings({ source: sources.length === 1 ? sources[0]?.id : null });
}

interface PickerProps extends ComponentProps<"input"> {
  icon: LucideIcon;
  title: string;
  hint: string;
  files: File[];
  onPick: (files: File[]) => void;
}

function Picker({ icon: Icon, title, hint, files, onPick, ...input }: PickerProps): ReactNode {
  const size = formatBytes(files.reduce((sum, file) => sum + file.size, 0));
  return (
    <div className="relative flex min-h-36 flex-col items-center justify-center gap-1 rounded-md border border-dashed border-line-strong p-4 text-center wrap-anywhere outline-accent hover:bg-hover has-focus-visible:outline-2">
      <Icon className="mb-1 size-5 text-dim" />
      <p className="font-medium">{title}</p>
      <p className="text-xs text-dim">{files.length > 0 ? `${count(files.length, "file")}, ${size}` : hint}</p>
      <input
        type="file"
        className="absolute inset-0 size-full cursor-pointer opacity-0"
        onChange={(event) => onPick([...(event.target.files ?? [])])}
        {...input}
      />
    </div>
  );
}

/** An answer that ends in a command offers it to be copied. */
function Refusal({ message }: { message: string }): ReactNode {
  const [, text = message, command] = /^(.* with:)\n([^\n]+)$/s.exec(message) ?? [];
  return (
    <Callout tone="danger" role="alert" title="Nothing was imported">
      <p className="whitespace-pre-wrap">{text}</p>
      {command && <Command>{command}</Command>}
    </Callout>
  );
}

export function UploadForm(): ReactNode {
  const router = useRouter();
  const cannotImport = useCannotPlan();
  const [files, setFiles] = useState<File[]>([]);
  const [folder, setFolder] = useState<File[]>([]);
  const [pasted, setPasted] = useState("");
  const [complete, setComplete] = useState(false);
  const [takenAt, setTakenAt] = useState("");
  const send = useMutation({
    async mutationFn() {
      const packed = folder.length > 0 ? [await packFolder(folder)] : [];
      const text = pasted.trim() ? [new File([pasted], "pasted text")] : [];
      return upload([...files, ...packed, ...text], complete, takenAt);
    },
    onSuccess(added) {
      // What was skipped is listed on this page, and must be seen before the findings are.
      if (!added.sources.some(hasNotes)) router.push(findingsOf(added));
    },
  });
  return (
    <Card title="2 · Bring it here" padded>
      <form
        className="space-y-4"
        onSubmit={(event) => {
          event.preventDefault();
          send.mutate();
        }}
      >
        <div className="grid gap-3 md:grid-cols-2">
          <div className="grid grid-cols-2 gap-3">
            <Picker
              multiple
              aria-label="Export files"
              icon={FileUp}
              title={files.length > 0 ? listOf(files.map(({ name }) => name)) : "Drop files here, or choose them"}
              hint="Exports, or a tar.gz of them"
              files={files}
              onPick={setFiles}
            />
            <Picker
              {...{ webkitdirectory: "" }}
              aria-label="Export folder"
              icon={FolderUp}
              title={folder.length > 0 ? folderNameOf(folder) : "Choose a folder"}
              hint="Such as a support bundle"
              files={folder}
              onPick={setFolder}
            />
          </div>
          <textarea
            aria-label="Pasted export"
            placeholder="…or paste JSON, YAML or a volume table"
            spellCheck={false}
            className="field min-h-36 py-2 font-mono text-xs"
            value={pasted}
            onChange={(event) => setPasted(event.target.value)}
          />
          <OptionField
            type="checkbox"
            label="The export holds everything"
            help="True of the commands above, never of a support bundle or a dump. A kind with no object in it then counts as empty; otherwise it counts as unread, and what rests on it is unknown."
            checked={complete}
            onChange={(event) => setComplete(event.target.checked)}
          />
          <TextField
            type="datetime-local"
            label="When it was taken (optional)"
            help="In your time zone. Idle times are judged as of then."
            value={takenAt}
            onChange={(event) => setTakenAt(event.target.value)}
          />
        </div>
        {send.error && <Refusal message={send.error.message} />}
        {send.data?.sources.some(hasNotes) && (
          <Callout tone="warning" role="alert" title={`Imported as ${send.data.id}, but not all of it was read`}>
            <p>
              The list at the top of this page says what was left out, and why.{" "}
              <Link className="link" href={findingsOf(send.data)}>
                See the findings
              </Link>
            </p>
          </Callout>
        )}
        <Button
          type="submit"
          variant="primary"
          busy={send.isPending}
          disabledReason={
            cannotImport ??
            (files.length + folder.length === 0 && !pasted.trim() && "Choose a file or paste an export first.")
          }
        >
          Import
        </Button>
      </form>
    </Card>
  );
}
