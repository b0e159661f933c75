"use client";

import { Tag } from "lucide-react";
import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { Command } from "@/components/ui/command";
import { Disclosure } from "@/components/ui/disclosure";
import { count, formatBytes, listOf } from "@/server/model/words";
import type { MissingPrices } from "@/server/views/unpriced";

export function noPriceFor({ classes, diskTypes }: MissingPrices): string {
  const disks = diskTypes.map(({ provider, type }) => `${provider} disks${type === "*" ? "" : ` of type ${type}`}`);
  const named =
    classes.length > 0 ? [`${classes.length > 1 ? "StorageClasses" : "StorageClass"} ${listOf(classes, 5)}`] : [];
  const names = [...named, ...(disks.length > 0 ? [listOf(disks)] : [])].join(", or for ");
  return `No price for ${names || "storage that has no StorageClass"}`;
}

export function HowToPrice({ missing }: { missing: MissingPrices }): ReactNode {
  const { snippet, classes, diskTypes } = missing;
  if (!snippet)
    return <p className="text-xs text-dim">A price can be set only for a StorageClass or a type of cloud disk.</p>;
  return (
    <Disclosure summary={classes.length + diskTypes.length > 1 ? "Give them a price" : "Give it a price"}>
      <p className="text-[13px] text-soft">
        Add this to the config file with your own price, and restart Unberth. With Helm, it goes under{" "}
        <code>config</code>.
      </p>
      <Command label="Copy the config">{snippet}</Command>
    </Disclosure>
  );
}

export function PriceHint({ missing, children }: { missing: MissingPrices | null; children?: ReactNode }): ReactNode {
  if (!missing) return null;
  const { count: volumes, bytes } = missing;
  return (
    <Callout icon={Tag} title={noPriceFor(missing)}>
      <p>
        {count(volumes, "volume")} ({formatBytes(bytes)}) now {volumes === 1 ? "counts" : "count"} toward capacity, and
        not toward cost. {children}
      </p>
      <HowToPrice missing={missing} />
    </Callout>
  );
}
