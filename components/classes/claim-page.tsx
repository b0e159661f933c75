"use client";

import { HardDrive } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded } from "@/components/ui/states";
import { ClassPanel } from "./class-panel";
import { ExpansionCard } from "./expansion-card";

export function ClaimClassPage(): ReactNode {
  const params = useSearchParams();
  const [source, namespace, name] = ["source", "namespace", "name"].map((key) => params.get(key) ?? "") as [
    string,
    string,
    string,
  ];
  const query = useOperation("classes.claim", { source, namespace, name });
  return (
    <>
      <PageHeader
        title={name || "PVC"}
        description={name && `A PVC in ${namespace}, on ${source}.`}
        parent={{ label: "VolumeAttributesClasses", href: paths.classes }}
        actions={
          query.data && (
            <ButtonLink href={paths.volume(query.data.volumeId)} icon={HardDrive}>
              Open the volume
            </ButtonLink>
          )
        }
      />
      <Loaded query={query}>
        {(view) => (
          <>
            {view.expansion && <ExpansionCard claim={view.claim} expansion={view.expansion} />}
            <ClassPanel view={view} />
          </>
        )}
      </Loaded>
    </>
  );
}
