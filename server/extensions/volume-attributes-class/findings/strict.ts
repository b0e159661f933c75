import { asksForNoChange, type ClassState } from "./state";

export const STRICT_MODE_NOTE =
  "Strict mode is a guard of Unberth's, not the resizer's behaviour: upstream proposed such a mode and has not shipped it.";

/** Whether no change is unresolved, so that any class may be requested. deploy/class-policy.yaml holds the same rule. */
export function countsAsSettled(state: ClassState): boolean {
  if (!asksForNoChange(state)) return false;
  if (state.status === null || state.target === null) return true;
  // A 1.x resizer never clears the status, so this is as settled as its claims get.
  return state.generation !== "v2" && (state.status === "Infeasible" || state.status === "Pending");
}

/** With no class to return to, a change that left the disk untouched may be replaced, so that a typo can be fixed. */
function canFixTypo({ current, target, status, error }: ClassState): boolean {
  const refused = status === "Infeasible" || (status === "Pending" && error?.kind === "infeasible");
  return current === null && (target === null || refused);
}

export function allowsAnyClass(state: ClassState): boolean {
  return countsAsSettled(state) || canFixTypo(state);
}

/** Whether `to` may be requested now. `isTwin` says that it has the driver and parameters of the current class. */
export function strictAllows(state: ClassState, to: string | null, isTwin = false): boolean {
  if (to === state.requested || to === state.current || (to !== null && to === state.target)) return true;
  // Only a 2.x resizer restores the current class under its own name.
  return allowsAnyClass(state) || (isTwin && state.generation !== "v2");
}

export function strictRefusal({ current, target, requested }: ClassState, to: string): string {
  const attempted = target !== null && target !== current ? target : requested;
  if (attempted === current) return `Strict mode refuses ${to} until the rollback to ${current} has finished.`;
  const allowed = current ? `only ${current} or ${attempted} may be requested` : "it may have been applied in part";
  return `Strict mode refuses ${to} for now: the change to ${attempted} is unresolved, and ${allowed}.`;
}
