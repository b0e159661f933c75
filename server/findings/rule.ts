import type { NoteRetention } from "@/server/extension-points/note-retention";
import type { Inventory } from "@/server/inventory/inventory";
import type { Fact, Kind } from "@/server/model/fact";
import type { Finding, Remedy } from "@/server/model/finding";
import type { Note } from "@/server/model/notes";
import type { Usage, Volume } from "@/server/model/volume";

/**
 * What a rule says. The subject defaults to the volume's head or the object, and a volume's chain joins `related`.
 * If the rule made a read that was not complete, an orphan becomes unknown, and stuck or at risk is dropped.
 */
export type Draft = Pick<Finding, "verdict" | "consequence" | "summary" | "evidence"> &
  Partial<
    Pick<
      Finding,
      | "subject"
      | "related"
      | "cause"
      | "nextStep"
      | "remedies"
      | "volumeIds"
      | "owner"
      | "bytes"
      | "monthlyCost"
      | "since"
      | "idle"
      | "group"
    >
  >;

interface Named {
  id: string;
  title: string;
}

export interface VolumeRule extends Named {
  /** Set where its orphans can be quarantined, so that a policy may take them. */
  forPolicies?: true;
  check(volume: Volume, usage: Usage, inventory: Inventory): Draft | null;
}

/** For findings about something other than a volume, such as a pod or a namespace. */
export interface ObjectRule<T extends Fact = Fact> extends Named {
  kind: Kind<T>;
  check(fact: T, inventory: Inventory): Draft | null;
}

/** Says what to remember of a live volume or fact. It must give the same notes again once they are stored. */
export type Observer = VolumeObserver | ObjectObserver;

export interface VolumeObserver {
  /** `before` is the volume that last started at the same name, for what has left it since. */
  observe(volume: Volume, usage: Usage, inventory: Inventory, before?: Volume): Note[];
}

export interface ObjectObserver<T extends Fact = Fact> {
  kind: Kind<T>;
  observe(fact: T, inventory: Inventory): Note[];
}

/** One area's rules. Of the stuck findings on one subject only the first is kept, so put causes before symptoms. */
export interface RuleSet {
  rules: readonly (VolumeRule | ObjectRule)[];
  observers?: readonly Observer[];
  /** When its observers' notes may be dropped. */
  retention?: readonly NoteRetention[];
  /** Whether a remedy with one of its own playbooks destroys nothing, and so may lead an `unknown` finding. */
  isHarmless?(remedy: Remedy): boolean;
}
