"use client";

import { ThemeProvider } from "next-themes";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import type { CSSProperties, ReactNode } from "react";
import { Toaster } from "sonner";
import { DataProvider } from "@/components/data/first-paint";
import { HoldNavigation } from "@/components/data/navigation";
import { QuarantineHost } from "@/components/plans/quarantine/host";
import { ClockProvider, type Clock } from "@/components/ui/clock";
import { UntilInteractive } from "./until-interactive";

const TOAST_COLOURS = {
  "--normal-bg": "var(--surface)",
  "--normal-text": "var(--ink)",
  "--normal-border": "var(--line-strong)",
  fontFamily: "inherit",
} as CSSProperties;

interface ProvidersProps {
  nonce?: string;
  /** What the switch in the header is set to. */
  cluster?: string;
  clock: Clock;
  children: ReactNode;
}

export function Providers({ nonce, cluster, clock, children }: ProvidersProps): ReactNode {
  return (
    <ThemeProvider attribute="class" nonce={nonce}>
      <NuqsAdapter>
        <DataProvider nonce={nonce} cluster={cluster}>
          <HoldNavigation>
            <ClockProvider {...clock}>
              <UntilInteractive>
                <QuarantineHost>{children}</QuarantineHost>
              </UntilInteractive>
              <Toaster style={TOAST_COLOURS} />
            </ClockProvider>
          </HoldNavigation>
        </DataProvider>
      </NuqsAdapter>
    </ThemeProvider>
  );
}
