"use client";

import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Command } from "@/components/ui/command";
import { describeRef, type Ref } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import type { LastManifest } from "@/server/timeline/read/manifests";
import { Time } from "./when";

interface ManifestProps {
  of: Ref;
  yaml: string;
  /** Shows only its start, until asked. */
  clipped?: boolean;
  /** How whole it is, and as of when. */
  children: ReactNode;
}

export function Manifest({ of, yaml, clipped, children }: ManifestProps): ReactNode {
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-start justify-between gap-2">
        <div className="min-w-0 flex-1 basis-56 wrap-anywhere">
          <h3 className="font-medium">{capitalize(describeRef(of))}</h3>
          <p className="text-xs text-dim">{children}</p>
        </div>
        <ButtonLink
          size="sm"
          icon={Download}
          download={`${of.kind.toLowerCase()}-${of.name}.yaml`}
          href={`data:application/yaml;charset=utf-8,${encodeURIComponent(yaml)}`}
        >
          YAML
        </ButtonLink>
      </div>
      <Command clipScript={clipped} label={`Copy the manifest of ${describeRef(of)}`}>
        {yaml}
      </Command>
    </div>
  );
}

export function LastManifests({ manifests }: { manifests: LastManifest[] }): ReactNode {
  if (manifests.length === 0) return null;
  return (
    <Card title="Last manifests">
      <ul className="divide-y">
        {manifests.map(({ of, at, partial, yaml }) => (
          <li key={of.kind} className="p-4">
            <Manifest of={of} yaml={yaml} clipped>
              {partial ? "Partial, as of" : "Whole, as it was deleted on"} <Time at={at} />.
              {partial && " Its labels, annotations and status may have differed when it went."}
            </Manifest>
          </li>
        ))}
      </ul>
    </Card>
  );
}
