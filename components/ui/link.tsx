"use client";

import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { startProgress } from "@/components/data/progress";

function leadsAway(href: string): boolean {
  const { pathname, search } = new URL(href, location.href);
  return pathname + search !== location.pathname + location.search;
}

/** Does not prefetch: a page holds hundreds of links, and every page is drawn on demand. */
export function Link(props: Omit<ComponentProps<typeof NextLink>, "onNavigate"> & { href: string }): ReactNode {
  return <NextLink prefetch={false} onNavigate={() => leadsAway(props.href) && startProgress()} {...props} />;
}
