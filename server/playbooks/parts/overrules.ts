import { z } from "zod";
import type { Holder } from "@/server/model/volume";
import { strings } from "../arguments";

/** The holders that a person set aside, as a check or a purge order stores them. */
export const storedOverrules = z.object({
  overruled: strings.optional(),
  /** Which ones those ids stood for, since an id such as `successor` can pass to another. */
  shown: strings.optional(),
});
export type Overrules = z.infer<typeof storedOverrules>;

const identityOf = ({ ref, title }: Holder): string => ref?.uid ?? title;

export function overrulesOf(holders: readonly Holder[]): Required<Overrules> {
  return { overruled: holders.map(({ id }) => id), shown: holders.map(identityOf) };
}

/** Safety rule 11. An overrule covers the very holder that was shown, and only while that one can be overruled. */
export function isOverruled(holder: Holder, { overruled = [], shown }: Overrules): boolean {
  return holder.overrulable && overruled.includes(holder.id) && (shown?.includes(identityOf(holder)) ?? true);
}
