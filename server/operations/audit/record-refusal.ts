import { log } from "@/server/log";
import type { AuditEvent } from "@/server/model/audit";
import { FAULT_STATUS, isFault, messageOf } from "@/server/model/fault";
import { valueAt } from "@/server/model/json";
import type { AuthScope } from "@/server/model/principal";
import { commonScope } from "@/server/runs/auth-scopes";
import { policyOnRecord } from "@/server/runs/run-record";
import type { Runtime } from "@/server/runtime/runtime";
import type { Context } from "../operation";
import { byId, reasonInput } from "../plans/schemas";
import { refSchema } from "../schemas";

const LONGEST_SUMMARY = 2000;

type Subject = Pick<AuditEvent, "target" | "planId" | "runId" | "policy"> & { place?: AuthScope };

async function subjectOf({ store, runs }: Runtime, input: unknown): Promise<Subject> {
  const id = byId.safeParse(input).data?.id;
  const run = id ? await store.db.run.findUnique({ where: { id }, select: { id: true, planId: true } }) : null;
  const stored = id ? await runs.services.plans.get(run?.planId ?? id).catch(() => null) : null;
  if (!stored) return { target: refSchema.safeParse(valueAt(input, ["target"])).data };
  const { plan, places } = stored;
  return { target: plan.target, planId: plan.id, runId: run?.id, ...policyOnRecord(plan), place: commonScope(places) };
}

/** Of the input, only its target and reason are kept: the rest may be a secret or a whole upload. */
export async function recordRefusal(
  { runtime, principal }: Context,
  name: string,
  input: unknown,
  error: unknown,
): Promise<void> {
  try {
    const { place, ...subject } = await subjectOf(runtime, input);
    const event: AuditEvent = {
      who: principal.name,
      action: name,
      outcome:
        !isFault(error) || FAULT_STATUS[error.code] >= 500 ? "failed" : error.code === "stale" ? "stale" : "refused",
      summary: isFault(error)
        ? error.message.slice(0, LONGEST_SUMMARY)
        : "An internal error. The server's log has the details.",
      reason: reasonInput.safeParse(valueAt(input, ["reason"])).data,
      ...subject,
    };
    await runtime.audit.append(event, place);
  } catch (failure) {
    log.error({ operation: name, who: principal.name, reason: messageOf(failure) }, "A refusal could not be recorded");
  }
}
