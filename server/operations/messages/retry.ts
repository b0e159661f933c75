import { z } from "zod";
import { Fault } from "@/server/model/fault";
import { hasRoleAt, hasRoleEverywhere, type AuthScope } from "@/server/model/principal";
import { count } from "@/server/model/words";
import { commonScope } from "@/server/runs/auth-scopes";
import type { Db } from "@/server/store/connection";
import { defineOperation } from "../operation";

/** The places of the volumes that a message names, where those are known. */
async function placesOf(db: Db, about: string): Promise<AuthScope[]> {
  const [, questionId] = /^question:(.+)$/.exec(about) ?? [];
  if (!questionId) return [];
  const select = { source: true, namespace: true };
  return db.questionItem.findMany({ where: { questionId }, select, distinct: ["source", "namespace"] });
}

export const retryMessages = defineOperation({
  summary: "Try again, now, the messages about one thing that were not delivered",
  role: "operator",
  effect: "change",
  route: { method: "POST", path: "/messages/retry" },
  input: z.object({ about: z.string().regex(/^\P{Cc}{1,500}$/u, 'must say what it is about, as in "question:<id>"') }),
  output: z.looseObject({ retried: z.number() }),
  run: ({ runtime: { store, outbox, audit }, principal }, { about }) =>
    store.write(async (transaction) => {
      const places = await placesOf(transaction.db, about);
      const allowed =
        hasRoleEverywhere(principal, "operator") ||
        (places.length > 0 && places.every((place) => hasRoleAt(principal, "operator", place)));
      if (!allowed) throw new Fault("forbidden", "This needs the operator role for every volume in the message.");
      const retried = await outbox.retry(transaction, about);
      if (retried === 0)
        throw new Fault(
          "not-found",
          "There is nothing to send again: it was delivered or withdrawn, or is on its way.",
        );
      const summary = `Asked for another try of ${count(retried, "message")} about ${about}.`;
      const event = { who: principal.name, action: "message.retry", outcome: "succeeded", summary } as const;
      await audit.appendIn(transaction, { ...event, after: { about } }, places.length > 0 ? commonScope(places) : null);
      return { retried };
    }),
});
