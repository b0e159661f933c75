"use client";

import { CloudOff, FunnelX, Inbox, SearchX, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { OthersHidden } from "@/components/clusters/others-hidden";
import { useCluster } from "@/components/clusters/use-cluster";
import type { ReadState } from "@/components/data/hooks";
import { useBadAddress } from "@/components/data/use-bad-address";
import { isFault } from "@/server/model/fault";
import { Button, ButtonLink } from "./button";
import { Callout } from "./callout";
import type { Tone } from "./tone";

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  tone?: Tone;
  action?: ReactNode;
  /** Set for a list that the switch in the header narrows. It then says so, in place of `children`. */
  narrows?: boolean;
  children?: ReactNode;
}

export function Empty({ title, icon: Icon = Inbox, tone = "quiet", action, narrows, children }: EmptyProps): ReactNode {
  const { cluster } = useCluster();
  const only = narrows && cluster;
  const text = only ? <OthersHidden /> : children;
  return (
    <div data-tone={tone} className="mx-auto flex max-w-md flex-col items-center px-6 py-12 text-center">
      <span className="mb-3 grid size-10 place-items-center rounded-lg border border-tone-line bg-tone-wash text-tone">
        <Icon className="size-5" />
      </span>
      <p className="font-medium wrap-anywhere">{only ? `${title} in ${only}` : title}</p>
      {text && <div className="mt-1 wrap-anywhere text-dim">{text}</div>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

export function NoMatch({ clear }: { clear: () => void }): ReactNode {
  return (
    <Empty
      icon={SearchX}
      title="Nothing matches these filters"
      narrows
      action={<Button onClick={clear}>Clear filters</Button>}
    />
  );
}

export function Loading({ rows = 5 }: { rows?: number }): ReactNode {
  return (
    <output aria-label="Loading" className="block animate-pulse space-y-5 p-5">
      {Array.from({ length: rows }, (_, row) => (
        <span key={row} className="flex gap-4">
          <span className="h-4 w-16 rounded bg-line" />
          <span className="h-4 rounded bg-line" style={{ width: `${35 + ((row * 17) % 40)}%` }} />
        </span>
      ))}
    </output>
  );
}

export function Failed({ error, retry }: { error: Error; retry?: () => void }): ReactNode {
  const missing = isFault(error, "not-found");
  const bad = useBadAddress(error);
  // To show the list as if the filter were not there could pass off everything as what was asked for.
  if (bad)
    return (
      <div role="alert">
        <Empty
          icon={FunnelX}
          tone="warning"
          title="This page's address has a mistake"
          action={<ButtonLink href={bad.without}>Go on without it</ButtonLink>}
        >
          {bad.mistakes.map(({ name, value, problem }) => (
            <p key={`${name}=${value}`}>
              <code className="line-clamp-2 text-ink">
                {name}={value}
              </code>
              {problem}
            </p>
          ))}
        </Empty>
      </div>
    );
  return (
    <div role="alert">
      <Empty
        icon={missing ? SearchX : CloudOff}
        tone={missing ? "quiet" : "danger"}
        title={missing ? "Not found" : "Could not load this"}
        action={retry && !missing && <Button onClick={retry}>Try again</Button>}
      >
        {error.message}
      </Empty>
    </div>
  );
}

/** Draws a read's answer, or that it is loading or has failed. An old answer stays, marked, while reads fail. */
export function Loaded<T>({
  query,
  children,
}: {
  query: Pick<ReadState<T>, "data" | "error" | "refetch">;
  children: (data: T) => ReactNode;
}): ReactNode {
  const { data, error, refetch } = query;
  if (error && (data === undefined || !isFault(error, "unavailable")))
    return <Failed error={error} retry={() => refetch()} />;
  if (data === undefined) return <Loading />;
  return (
    <>
      {error && (
        <Callout tone="warning" role="alert" title="This may be out of date">
          {error.message}
        </Callout>
      )}
      {children(data)}
    </>
  );
}
