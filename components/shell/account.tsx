"use client";

import { CircleUser, LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { useSession } from "@/components/data/hooks";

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
      {session.principal.via === "oidc" && (
        <form method="post" action="/api/auth/sign-out">
          <button
            type="submit"
            aria-label="Sign out"
            className="grid size-6 place-items-center rounded text-dim hover:bg-hover hover:text-ink"
          >
            <LogOut />
          </button>
        </form>
      )}
    </div>
  );
}
