import type { UnreadKind } from "@/server/model/kubernetes/search";

/** A kind's id, and one namespace or the whole cluster. */
export interface Scope {
  kind: string;
  namespace?: string;
}

/** What a tool's collection of lists shows of its own extent. All that it does not vouch for is unread. */
export interface Bundle {
  /** For messages: "a support bundle". */
  title: string;
  /** The lists that it has in full, empty ones included. */
  lists: Scope[];
  failures: (Scope & { reason: string })[];
  /** The ids of kinds that it shows the cluster not to have. */
  unserved: string[];
  /** Set if it took every kind of custom resource in these namespaces, but for `unread`. */
  search?: { namespaces: string[]; unread: UnreadKind[] };
}

export const DAMAGED = "It is damaged, so what it lists counts as unread.";
export const EXPORT_IN_FULL = "Make a full export, with the command under Sources → Import, and read that instead.";
