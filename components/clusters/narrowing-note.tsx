"use client";

import { Funnel } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { chooseCluster } from "./choice";
import { useCluster } from "./use-cluster";

/** Says where the page does not show just what the switch says. */
export function NarrowingNote(): ReactNode {
  const { cluster, lost, note } = useCluster();
  if (lost)
    return (
      <Callout
        tone="info"
        title="You are seeing all clusters"
        actions={
          <Button size="sm" onClick={() => chooseCluster(null, [])}>
            Dismiss
          </Button>
        }
      >
        You had chosen {lost}. It is no longer connected, you no longer have access to it, or it is the only cluster
        left.
      </Callout>
    );
  if (!note) return null;
  if (!cluster) return <Callout icon={Funnel}>{note}</Callout>;
  return (
    <p className="-mt-2 text-xs wrap-anywhere text-dim sm:-mt-3">
      <span className="font-medium text-soft">Showing {cluster}.</span> {note}
    </p>
  );
}
