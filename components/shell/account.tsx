"use client";

import { CircleUser, KeyRound, LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { useSession } from "@/components/data/hooks";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";
import { Tooltip } from "@/components/ui/tooltip";

const ICON_BUTTON = "grid size-6 shrink-0 place-items-center rounded text-dim hover:bg-hover hover:text-ink";

export function Account({ className = "border-t pt-3" }: { className?: string }): ReactNode {
  const session = useSession();
  if (!session) return null;
  const least = session.principal.grants.length > 0 ? "viewer" : "owner";
  const role = session.isAdmin ? "admin" : session.canOperate ? "operator" : least;
  return (
    <div className={`flex items-center gap-2.5 px-2.5 text-[13px] ${className}`}>
      <CircleUser className="text-dim" />
      <div className="min-w-0 flex-1">
        <p className="truncate" title={session.principal.name}>
          {session.principal.name}
        </p>
        <p className="caps text-dim">{role}</p>
      </div>
      {role !== "owner" && (
        <Tooltip text="API tokens">
          <Link href={paths.tokens} aria-label="API tokens" className={ICON_BUTTON}>
            <KeyRound />
          </Link>
        </Tooltip>
      )}
      {session.principal.via === "oidc" && (
        <form method="post" action="/api/auth/sign-out">
          <button type="submit" aria-label="Sign out" className={ICON_BUTTON}>
            <LogOut />
          </button>
        </form>
      )}
    </div>
  );
}
