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
import { fieldProblems } from "@/server/model/fault";
import { COMPLETE_CHECKBOX } from "@/server/model/source";
import type { OutputOf } from "@/server/operations";
import { chosenFile, chosenFolder, ChosenList, fileToSend, withChosen, type Chosen } from "./chosen";
import { ImportCounts } from "./import-counts";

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

interface PickerProps extends ComponentProps<"input"> {
  icon: LucideIcon;
  title: string;
  hint: string;
  onPick: (files: File[]) => void;
}

function Picker({ icon: Icon, title, hint, onPick, ...input }: PickerProps): ReactNode {
  return (
    <div className="relative flex min-h-36 flex-col items-center justify-center gap-1 rounded-md border border-dashed border-line-strong p-4 text-center wrap-anywhere outline-accent hover:bg-hover has-focus-visible:outline-2">
      <Icon className="mb-1 size-5 text-dim" />
      <p className="font-medium">{title}</p>
      <p className="text-xs text-dim">{hint}</p>
      <input
        type="file"
        className="absolute inset-0 size-full cursor-pointer opacity-0"
        onChange={({ target }) => {
          if (target.files?.length) onPick([...target.files]);
          // Or a file that was removed from the list could not be chosen again.
          target.value = "";
        }}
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

function Result({ added }: { added: OutputOf<"imports.add"> }): ReactNode {
  const partly = added.sources.some(hasNotes);
  const lacksKinds = added.sources.some(({ state }) => state !== "ready");
  return (
    <Callout
      tone={partly || lacksKinds ? "warning" : "good"}
      role="alert"
      title={`Imported as ${added.id}${partly ? ", but not all of it was read" : ""}`}
    >
      <p>
        It has <ImportCounts {...added} />.
        {lacksKinds && " Some kinds of object are not in it, so there may be more. The Sources page lists them."}
        {partly && " The list at the top of this page says what was left out, and why."}
      </p>
    </Callout>
  );
}

export function UploadForm(): ReactNode {
  const router = useRouter();
  const cannotImport = useCannotPlan();
  const [chosen, setChosen] = useState<Chosen[]>([]);
  const [pasted, setPasted] = useState("");
  const [complete, setComplete] = useState(false);
  const [takenAt, setTakenAt] = useState("");
  const send = useMutation({
    async mutationFn() {
      const files = await Promise.all(chosen.map(fileToSend));
      const text = pasted.trim() ? [new File([pasted], "pasted text")] : [];
      return upload([...files, ...text], complete, takenAt);
    },
    onSuccess(added) {
      setChosen([]);
      setPasted("");
      // The word that it holds everything was given for these files, and must not pass to the next.
      setComplete(false);
      setTakenAt("");
      // What was skipped is listed on this page, and must be seen before the findings are.
      if (added.findings > 0 && !added.sources.some(hasNotes)) router.push(paths.findings({ source: added.id }));
    },
  });
  const { asOf } = fieldProblems(send.error);
  return (
    <Card title="2 · Upload or paste it" padded>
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
              title="Drop files here, or choose them"
              hint="Exports, or a tar.gz of them"
              onPick={(files) => setChosen(withChosen(chosen, files.map(chosenFile)))}
            />
            <Picker
              {...{ webkitdirectory: "" }}
              aria-label="Export folder"
              icon={FolderUp}
              title="Choose a folder"
              hint="Such as a support bundle"
              onPick={(files) => setChosen(withChosen(chosen, [chosenFolder(files)]))}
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
          <ChosenList chosen={chosen} remove={(gone) => setChosen(chosen.filter((each) => each !== gone))} />
          <OptionField
            type="checkbox"
            label={COMPLETE_CHECKBOX}
            help="Tick this only for an export made with the commands above, never for a support bundle or a dump. A kind with no objects then counts as empty. Otherwise it counts as unread, and volumes that it could hold are unknown."
            checked={complete}
            onChange={(event) => setComplete(event.target.checked)}
          />
          <TextField
            type="datetime-local"
            label="When it was taken (optional)"
            help="In your time zone. Idle times are judged as of then."
            problem={asOf}
            value={takenAt}
            onChange={(event) => setTakenAt(event.target.value)}
          />
        </div>
        {send.error && !asOf && <Refusal message={send.error.message} />}
        {send.data && <Result added={send.data} />}
        <Button
          type="submit"
          variant="primary"
          busy={send.isPending}
          disabledReason={
            cannotImport ?? (chosen.length === 0 && !pasted.trim() && "Choose a file or paste an export first.")
          }
        >
          Import
        </Button>
      </form>
    </Card>
  );
}
