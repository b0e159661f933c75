"use client";

import type { ReactNode } from "react";
import { useAction, useCannotPlan, useOperation } from "@/components/data/hooks";
import { ExportNotes } from "@/components/sources/export-notes";
import { SOURCE_LOOKS, SourceAge } from "@/components/sources/source-state";
import { StateBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { TabIntro } from "@/components/ui/page-header";
import { removeImport } from "@/server/actions/imports";
import { ExportCommands } from "./export-commands";
import { ImportCounts } from "./import-counts";
import { UploadForm } from "./upload-form";

function Imports(): ReactNode {
  const imports = useOperation("imports.list", {}, { topics: ["sources"] }).data?.items ?? [];
  const remove = useAction(removeImport);
  const cannotRemove = useCannotPlan();
  if (imports.length === 0) return null;
  return (
    <Card title="Imported" actions="Kept until the server restarts">
      <ul className="divide-y">
        {imports.map(({ id, sources, ...counts }) => (
          <li key={id} className="flex items-start gap-3 px-4 py-3">
            <div className="min-w-0 flex-1 space-y-2">
              <p>
                <span className="font-medium">{id}</span> has <ImportCounts id={id} {...counts} />
              </p>
              {sources.map((source) => (
                <div key={source.id} className="space-y-2">
                  <p className="flex flex-wrap items-center gap-x-3 gap-y-1">
                    <span className="font-mono text-[13px] wrap-anywhere">{source.id}</span>
                    <StateBadge look={SOURCE_LOOKS[source.state]} />
                    <span className="text-[13px] text-dim">
                      <SourceAge source={source} />
                    </span>
                  </p>
                  <ExportNotes {...source} />
                </div>
              ))}
            </div>
            <Button
              size="sm"
              busy={remove.isPending && remove.variables.id === id}
              disabledReason={cannotRemove}
              onClick={() => remove.mutate({ id })}
            >
              Remove
            </Button>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function ImportPage(): ReactNode {
  return (
    <>
      <TabIntro description="Diagnose a cluster or a cloud that Unberth cannot reach. You can read a plan for an export and download it as a script, but Unberth cannot apply it." />
      <Imports />
      <ExportCommands />
      <UploadForm />
    </>
  );
}
