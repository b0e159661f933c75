import { describeBlocker, isCollectorFinalizer } from "@/server/inventory/delete-blockers";
import type { KubeObject } from "@/server/model/kubernetes/object";
import type { Ref } from "@/server/model/ref";

/** What one finalizer of a Terminating object is waiting for. */
export interface FinalizerWait {
  object: KubeObject;
  finalizer: string;
  /**
   * - `blocked`: something else must happen first, and the finalizer is never removed by hand.
   * - `stored-data`: for stored data to be destroyed. Choosing to keep that data ends the wait.
   * - `signal`: for a mark that nothing is left to write.
   * - `spent`: for nothing. `foreign` and `collector`: for what we cannot see.
   */
  type: "blocked" | "stored-data" | "signal" | "spent" | "foreign" | "collector";
  text: string;
  nextStep: string;
  /** The object that it waits for. */
  ref?: Ref;
  /** The controller that has not done its part, where one fix would cure all that wait for it. */
  idle?: string;
}

export type Reason = Omit<FinalizerWait, "object" | "finalizer">;

export function isLastResort({ type }: FinalizerWait): boolean {
  return type === "spent" || type === "foreign" || type === "collector";
}

function unknownReason(finalizer: string): Reason {
  return isCollectorFinalizer(finalizer)
    ? {
        type: "collector",
        text: describeBlocker({ finalizer, type: "collector" }),
        nextStep: "Find the objects with an ownerReference to it, and see what keeps them from being deleted.",
      }
    : {
        type: "foreign",
        text: describeBlocker({ finalizer, type: "foreign" }),
        nextStep: `Find the controller that adds ${finalizer}, and read its log. If it was uninstalled, bring it back, or remove the finalizer as a last resort.`,
        idle: `finalizer ${finalizer}`,
      };
}

/** `reasonsFor` gives null for a finalizer that it does not know, and none for one that waits on another of these. */
export function waitsOf(
  object: KubeObject,
  reasonsFor: (finalizer: string) => Reason[] | null = () => null,
): FinalizerWait[] {
  const { finalizers } = object;
  return finalizers.flatMap((finalizer) => {
    // It often waits for a dependent that goes with the other blockers.
    if (isCollectorFinalizer(finalizer) && !finalizers.every(isCollectorFinalizer)) return [];
    return (reasonsFor(finalizer) ?? [unknownReason(finalizer)]).map((reason) => ({ ...reason, object, finalizer }));
  });
}
