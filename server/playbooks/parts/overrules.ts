import { z } from "zod";
import { RESERVED_HOLDER } from "@/server/holders/built-in/unbound-pvs";
import type { Holder } from "@/server/model/volume";
import { strings } from "../arguments";

/** The holders that a person set aside, as a check or a purge order stores them. */
export const storedOverrules = z.object({
  overruled: strings.optional(),
  /** Which ones those ids stood for, since an id such as `successor` can pass to another. */
  shown: strings.optional(),
});
export type Overrules = z.infer<typeof storedOverrules>;

/** Never its title, whose words change between versions. */
function identityOf({ id, ref, name = "" }: Holder): string {
  return ref?.uid ?? `${id}|${name}`;
}

/** Earlier versions stored the title of a holder with no UID. These have been reworded since. */
function earlierTitleOf({ id, name, title }: Holder): string {
  return id === RESERVED_HOLDER && name ? `Claim ${name}` : title;
}

function wasShown(holder: Holder, shown: readonly string[]): boolean {
  return shown.includes(identityOf(holder)) || (!holder.ref?.uid && shown.includes(earlierTitleOf(holder)));
}

export function overrulesOf(holders: readonly Holder[]): Required<Overrules> {
  return { overruled: holders.map(({ id }) => id), shown: holders.map(identityOf) };
}

/** Safety rule 11. An overrule covers the very holder that was shown, and only while that one can be overruled. */
export function isOverruled(holder: Holder, { overruled = [], shown }: Overrules): boolean {
  return holder.overrulable && overruled.includes(holder.id) && (!shown || wasShown(holder, shown));
}
