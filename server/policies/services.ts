import type { Policy } from "@/server/model/policy";
import { SYSTEM_PRINCIPAL } from "@/server/model/principal";
import type { QuestionServices } from "@/server/questions/services";
import type { Runs } from "@/server/runs/runs";
import type { Matcher } from "./matcher";

export interface PolicyServices extends QuestionServices {
  readOnly: boolean;
  runs: Runs;
  matcher: Matcher;
}

/** As the audit trail shows it. */
export function actorOf({ name }: Pick<Policy, "name">): string {
  return `${SYSTEM_PRINCIPAL.name} for policy ${name}`;
}

export function linkTo({ name }: Policy, publicUrl: string | undefined): string[] {
  return publicUrl ? [new URL(`/policies/policy?name=${encodeURIComponent(name)}`, publicUrl).href] : [];
}
