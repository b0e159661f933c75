import { defineTopic } from "@/server/model/notes";
import type { PolicyPause } from "@/server/model/policy";

/** By the policy's name. A paused policy starts nothing, purges included, until a person resumes it. */
export const PolicyPauses = defineTopic<PolicyPause>("policy-pause");
