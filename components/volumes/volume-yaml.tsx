"use client";

import { useState, type ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { Manifest } from "@/components/timeline/last-manifests";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Segmented } from "@/components/ui/filters";
import { Loaded } from "@/components/ui/states";
import { refKey } from "@/server/model/ref";
import { shortKind } from "@/server/model/short-kind";
import type { VolumeManifest } from "@/server/operations/volumes/manifests";

function Manifests({ manifests }: { manifests: VolumeManifest[] }): ReactNode {
  const [chosen, choose] = useState("");
  const shown = manifests.find(({ of }) => refKey(of) === chosen) ?? manifests[0];
  if (!shown) return null;
  const options = manifests.map(({ of }) => {
    const alike = manifests.filter((each) => each.of.kind === of.kind).map((each) => each.of);
    const number = alike.length > 1 ? ` ${alike.indexOf(of) + 1}` : "";
    return { value: refKey(of), label: shortKind(of.kind) + number };
  });
  return (
    <div className="space-y-3 p-4">
      {options.length > 1 && <Segmented label="Object" value={refKey(shown.of)} onChange={choose} options={options} />}
      <Manifest of={shown.of} yaml={shown.yaml}>
        {shown.whyPartial ? (
          <span className="text-warning">Partial: only the fields that Unberth keeps. {shown.whyPartial}</span>
        ) : (
          "Read from the cluster when you opened this."
        )}{" "}
        Secret values and managedFields are left out.
        {shown.redacted && " Names from outside your access are hidden."}
      </Manifest>
    </div>
  );
}

function Read({ id }: { id: string }): ReactNode {
  // Each read goes to the API server, so a change elsewhere must not repeat it.
  const query = useOperation("volumes.manifests", { id }, { topics: [] });
  return <Loaded query={query}>{(manifests) => <Manifests manifests={manifests} />}</Loaded>;
}

export function VolumeYaml({ id }: { id: string }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Card
      title="YAML"
      className={open ? undefined : "*:border-b-0"}
      actions={
        <Button size="sm" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Hide YAML" : "Show YAML"}
        </Button>
      }
    >
      {open && <Read id={id} />}
    </Card>
  );
}
