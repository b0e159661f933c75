"use client";

import { FlaskConical, Lock, Moon, Sun } from "lucide-react";
import { useTheme } from "next-themes";
import type { ReactNode } from "react";
import { useSession } from "@/components/data/hooks";
import { useLiveUpdates } from "@/components/data/live";
import { ScopeBadge } from "@/components/sources/out-of-sight";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";

const CONNECTION = {
  connecting: { label: "Connecting", tone: "quiet" },
  live: { label: "Live", tone: "good" },
  offline: { label: "Offline", tone: "danger" },
};

export function ThemeSwitch(): ReactNode {
  const { resolvedTheme, setTheme } = useTheme();
  return (
    <Button
      variant="ghost"
      className="w-8 px-0!"
      aria-label="Switch between light and dark"
      onClick={() => setTheme(resolvedTheme === "dark" ? "light" : "dark")}
    >
      <Moon className="in-[.dark]:hidden" />
      <Sun className="not-in-[.dark]:hidden" />
    </Button>
  );
}

export function StatusBar(): ReactNode {
  const session = useSession();
  const state = useLiveUpdates();
  return (
    <div className="flex items-center gap-2 sm:gap-3">
      {session?.demo && (
        <Badge tone="warning" icon={FlaskConical}>
          Demo
        </Badge>
      )}
      <ScopeBadge />
      {session?.readOnly && <Badge icon={Lock}>Read-only</Badge>}
      <output
        aria-label="Connection"
        data-tone={CONNECTION[state].tone}
        className="flex items-center gap-1.5 caps text-dim"
      >
        <span className="size-1.5 rounded-full bg-tone-fill ring-3 ring-tone-wash" />
        {/* Connecting takes an instant, and its longer word would move the badges beside it. */}
        <span className={state === "offline" ? "text-tone" : "h-4 w-8 max-sm:sr-only"}>
          <span className={state === "connecting" ? "sr-only" : undefined}>{CONNECTION[state].label}</span>
        </span>
      </output>
      <ThemeSwitch />
    </div>
  );
}
