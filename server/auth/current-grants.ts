import type { SignInConfig } from "@/server/config/sign-in";
import type { Grant, Principal } from "@/server/model/principal";
import type { Store } from "@/server/store/store";
import { tokenStillWorks } from "./api-tokens";
import { grantsFor } from "./grants";

/**
 * What someone who called at `calledAt` may do today. A person's groups are as they were then, since the identity
 * provider tells them only at sign-in.
 */
export async function currentGrants(
  principal: Principal,
  calledAt: number,
  { signIn, store }: { signIn: SignInConfig | undefined; store: Store },
): Promise<Grant[]> {
  if (principal.via === "token") return (await tokenStillWorks(principal, calledAt, store)) ? principal.grants : [];
  // The single user of a server with no sign-in has no groups, and so no role once there is one.
  return signIn ? grantsFor(principal.groups, signIn.roles) : principal.grants;
}
