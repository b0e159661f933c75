import type { Remedy } from "@/server/model/finding";
import type { PlaybookCall } from "@/server/model/playbook-id";
import { refOf, type Ref } from "@/server/model/ref";
import type { Assessment } from "./assess";
import { classNeededBy, unfinishedRollback, type Move } from "./moves";
import { NO_CLASS } from "./state";

export type OfferedMove = Remedy & {
  /** What the move does, in a sentence. */
  help: string;
};

/** An offer can be taken long after it was made, so its options name whatever class its title does. */
function wordsFor(move: Move): PlaybookCall & Pick<OfferedMove, "title" | "help"> {
  switch (move.type) {
    case "roll-back":
      return move.to === null
        ? {
            playbook: "rollback-class",
            options: { to: NO_CLASS },
            title: "Unset the VolumeAttributesClass",
            help: "Cancels the change. The volume keeps its present settings.",
          }
        : {
            playbook: "rollback-class",
            options: { to: move.to },
            title: `Roll back to ${move.to}`,
            help: `Requests ${move.to}, and follows the PVC to its real outcome.`,
          };
    case "follow":
      return {
        playbook: "rollback-class",
        options: { to: move.to },
        title: `Follow the rollback to ${move.to}`,
        help: `Changes nothing. A run watches the PVC until it has ${move.to}, and records how it ended.`,
      };
    case "stay":
      return {
        playbook: "rollback-class",
        options: { to: move.to },
        title: `Stay on ${move.to}`,
        help: `Requests ${move.to} again.`,
      };
    case "copy":
      return {
        playbook: "rollback-class",
        options: { to: move.of, copy: true },
        title: `Restore through a copy of ${move.of}`,
        help: "A 1.x resizer calls the driver, and clears the status, only for a VolumeAttributesClass with another name.",
      };
    case "clear":
      return {
        playbook: "clear-class-status",
        title: "Clear the stale status",
        help: "Frees the quota that it holds. The disk is not touched.",
      };
    case "retry":
      return {
        playbook: "change-class",
        options: { to: move.to },
        title: `Request ${move.to} again`,
        help: `For when you want ${move.to} after all, and the cause of its failure is fixed.`,
      };
    case "change":
      return {
        playbook: "change-class",
        title: "Change to another VolumeAttributesClass",
        help: move.via
          ? `Strict mode goes back to ${move.via} first, and waits until that has settled.`
          : move.override
            ? "Takes an override of strict mode, with a reason."
            : "Checks that it exists and fits the quota, then follows the change.",
      };
  }
}

/** What is lost if the next class to be requested is `to`, or null for one that is yet to be chosen. */
export function cautionFor(to: string | null, { state, circumstances }: Assessment): string | undefined {
  const going = unfinishedRollback(state, circumstances);
  if (going === undefined || (to !== null && to === going)) return undefined;
  return `It gives up the ${going === null ? "cancel" : `rollback to ${going}`}.`;
}

export function offersOf(assessment: Assessment, claim: Ref): OfferedMove[] {
  return assessment.moves.map((move) => {
    const caution = cautionFor(classNeededBy(move), assessment);
    return { ...wordsFor(move), target: refOf(claim), ...(caution && { caution }) };
  });
}

export function withoutHelp({ help: _help, ...remedy }: OfferedMove): Remedy {
  return remedy;
}

export function remedyOf(move: Move, claim: Ref): Remedy {
  return withoutHelp({ ...wordsFor(move), target: refOf(claim) });
}
