import { GeistMono } from "geist/font/mono";
import { GeistSans } from "geist/font/sans";
import type { Metadata } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { OwnerShell } from "@/components/shell/owner-shell";
import { Providers } from "@/components/shell/providers";
import { Shell } from "@/components/shell/shell";
import "./globals.css";

export const metadata: Metadata = {
  title: { default: "Unberth", template: "%s · Unberth" },
};

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const request = await headers();
  const nonce = request.get("x-nonce") ?? undefined;
  const Frame = request.get("x-visitor") === "owner" ? OwnerShell : Shell;
  return (
    <html lang="en" className={`${GeistSans.variable} ${GeistMono.variable}`} suppressHydrationWarning>
      <head>
        {/* Not in the metadata: that is swapped at each navigation, and a browser left with no icon asks for favicon.ico. */}
        <link rel="icon" href="/icon.svg" />
      </head>
      <body>
        <Providers nonce={nonce}>
          <Frame>{children}</Frame>
        </Providers>
      </body>
    </html>
  );
}
