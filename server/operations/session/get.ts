import { z } from "zod";
import { hasOwners } from "@/server/model/owner";
import { hasRole, hasRoleEverywhere } from "@/server/model/principal";
import { teamsOf } from "@/server/questions/access";
import { isResetting } from "../demo/resetting";
import { defineOperation } from "../operation";

export const getSession = defineOperation({
  summary: "Who is calling, and what this server lets them do",
  role: "viewer",
  openToOwners: true,
  effect: "read",
  route: { method: "GET", path: "/session" },
  input: z.object({}),
  run: ({ runtime, principal }) => ({
    principal,
    canOperate: hasRole(principal, "operator"),
    isAdmin: hasRoleEverywhere(principal, "admin"),
    hasOwners: hasOwners(runtime.inventoryService.settings.owners),
    readOnly: runtime.readOnly,
    /** The owners that they answer for. */
    teams: teamsOf(principal, runtime.config),
    notice: hasRole(principal, "viewer") ? runtime.notice : null,
    demo:
      runtime.config.demo && hasRole(principal, "viewer")
        ? {
            // The lab's addresses are secrets.
            incidents: runtime.config.demo.incidents.map(({ fix, ...incident }) => ({
              ...incident,
              fix: fix && { title: fix.title, claim: fix.claim },
            })),
            canReset: Boolean(runtime.config.demo.resetUrl),
            isResetting: isResetting(runtime),
          }
        : null,
  }),
});
