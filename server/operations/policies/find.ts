import { z } from "zod";
import { Fault } from "@/server/model/fault";
import type { Policy } from "@/server/model/policy";
import { matchAsSeenBy, whyCannotControl } from "@/server/policies/reach";
import type { Context } from "../operation";

export const byName = z.object({ name: z.string().min(1).max(63) });

export function visiblePolicies({ runtime, principal }: Context): Policy[] {
  return runtime.config.policies.filter((policy) => matchAsSeenBy(principal, policy));
}

/** One that reaches nothing of the caller's is not found, so that its existence tells them nothing. */
export function policyNamed(context: Context, name: string): Policy {
  const policy = visiblePolicies(context).find((each) => each.name === name);
  if (!policy) throw new Fault("not-found", `There is no policy ${name}.`);
  return policy;
}

export function policyToControl(context: Context, name: string): Policy {
  const policy = policyNamed(context, name);
  const refusal = whyCannotControl(context.principal, policy);
  if (refusal) throw new Fault("forbidden", refusal);
  return policy;
}
