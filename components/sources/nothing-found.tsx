"use client";

import { CircleCheck, CircleHelp, Hourglass, Plug, ScanEye } from "lucide-react";
import type { ReactNode } from "react";
import { useCluster } from "@/components/clusters/use-cluster";
import { useSources } from "@/components/data/use-sources";
import { paths } from "@/components/paths";
import { ButtonLink } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Empty, Loading } from "@/components/ui/states";
import type { Kind } from "@/server/model/fact";

export interface NothingFoundProps {
  title: string;
  /** The kind that the list is made from, and what people call it. */
  needs?: { kind: Pick<Kind, "id">; name: string };
  children?: ReactNode;
}

/** For an empty list that no filter explains. It says `title` only if everything was read. */
export function NothingFound({ title, needs, children }: NothingFoundProps): ReactNode {
  const { all, loaded, syncing, scoped, complete } = useSources();
  const { cluster } = useCluster();
  if (!loaded) return <Loading />;
  if (all.length === 0)
    return (
      <Empty
        icon={Plug}
        title="No source yet"
        action={
          <>
            <ButtonLink href={paths.sources}>Add a source</ButtonLink>
            <ButtonLink href={paths.import}>Import an export</ButtonLink>
          </>
        }
      >
        Unberth has nothing to read.
      </Empty>
    );
  if (syncing.length > 0)
    return (
      <Empty icon={Hourglass} tone="info" title="Still reading">
        Nothing is called an orphan until its source has been read in full.
      </Empty>
    );
  if (!complete)
    return (
      <Empty
        icon={CircleHelp}
        tone="warning"
        title="Could not check everything"
        action={<ButtonLink href={paths.sources}>See what is missing</ButtonLink>}
      >
        Nothing turned up in what could be read.
      </Empty>
    );
  const blind = scoped.filter(({ outOfSight }) => needs && outOfSight.includes(needs.kind.id));
  if (needs && blind.length > 0)
    return (
      <Empty icon={ScanEye} title={`${needs.name} are out of sight`}>
        {blind
          .map(({ id, live }) => (live ? `The credentials for ${id} may not list them.` : `${id} has none.`))
          .join(" ")}
      </Empty>
    );
  if (scoped.length > 0)
    return (
      <Empty icon={ScanEye} title={`${cluster ? `${title} in ${cluster}` : title}, as far as can be seen`}>
        Only some namespaces are read.{" "}
        <Link href={paths.sources} className="link">
          See what is out of sight
        </Link>
        .
      </Empty>
    );
  return (
    <Empty icon={CircleCheck} tone="good" title={title} narrows>
      {children}
    </Empty>
  );
}
