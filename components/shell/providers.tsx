"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { ThemeProvider } from "next-themes";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { Tooltip } from "radix-ui";
import { useState, type CSSProperties, type ReactNode } from "react";
import { Toaster } from "sonner";
import { QuarantineHost } from "@/components/plans/quarantine/host";
import { isFault } from "@/server/model/fault";

const TOAST_COLOURS = {
  "--normal-bg": "var(--surface)",
  "--normal-text": "var(--ink)",
  "--normal-border": "var(--line-strong)",
  fontFamily: "inherit",
} as CSSProperties;

function newClient(): QueryClient {
  // The server is often on this machine, so the browser's idea of being offline says nothing.
  const networkMode = "always";
  const retry = (failures: number, error: Error): boolean => failures < 1 && isFault(error, "unavailable");
  return new QueryClient({
    defaultOptions: { queries: { retry, networkMode, refetchOnWindowFocus: false }, mutations: { networkMode } },
  });
}

export function Providers({ nonce, children }: { nonce?: string; children: ReactNode }): ReactNode {
  const [client] = useState(newClient);
  return (
    <ThemeProvider attribute="class" nonce={nonce}>
      <NuqsAdapter>
        <QueryClientProvider client={client}>
          <Tooltip.Provider delayDuration={150}>
            <QuarantineHost>{children}</QuarantineHost>
            <Toaster style={TOAST_COLOURS} />
          </Tooltip.Provider>
        </QueryClientProvider>
      </NuqsAdapter>
    </ThemeProvider>
  );
}
