import { GeistMono } from "geist/font/mono";
import { GeistSans } from "geist/font/sans";
import type { Metadata } from "next";
import { cookies, headers } from "next/headers";
import type { ReactNode } from "react";
import { OwnerShell } from "@/components/shell/owner-shell";
import { Providers } from "@/components/shell/providers";
import { Shell } from "@/components/shell/shell";
import { ZONE_COOKIE, zoneFrom } from "@/components/ui/time-format";
import { CLUSTER_COOKIE } from "@/server/model/cluster-choice";
import "./globals.css";

export const metadata: Metadata = {
  title: { default: "Unberth", template: "%s · Unberth" },
};

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const request = await headers();
  const nonce = request.get("x-nonce") ?? undefined;
  const clock = { drawnAt: Date.now(), zone: zoneFrom((await cookies()).get(ZONE_COOKIE)?.value) };
  const cluster = (await cookies()).get(CLUSTER_COOKIE)?.value || undefined;
  const isOwner = request.get("x-visitor") === "owner";
  return (
    <html lang="en" className={`${GeistSans.variable} ${GeistMono.variable}`} suppressHydrationWarning>
      <head>
        {/* Not in the metadata: that is swapped at each navigation, and a browser left with no icon asks for favicon.ico. */}
        <link rel="icon" href="/icon.svg" />
        {/* A table that is painted before its last row has arrived would change its columns. */}
        <link rel="expect" href="#page-end" blocking="render" />
      </head>
      <body>
        <Providers nonce={nonce} cluster={cluster} clock={clock}>
          {isOwner ? <OwnerShell>{children}</OwnerShell> : <Shell cluster={cluster}>{children}</Shell>}
        </Providers>
        <div id="page-end" hidden />
      </body>
    </html>
  );
}
