import type { z } from "zod";
import { hasRoleAt, type AuthScope, type Principal, type Role } from "@/server/model/principal";
import type { Runtime } from "@/server/runtime/runtime";
import type { Narrowing } from "@/server/views/narrowing";

export interface Context {
  runtime: Runtime;
  principal: Principal;
  /** What the switch in the header narrows a page's lists to. Never set for a write, or for `/api/v1`. */
  only?: Narrowing;
}

/** One thing that a caller can ask for. Server actions, the API and its OpenAPI document all come from these. */
export interface Operation<Schema extends z.ZodType = z.ZodType, Output = unknown> {
  summary: string;
  /** Needed somewhere. `run` narrows that to the places it touches. */
  role: Role;
  /** A member of an owner's group may call it with no role. `run` then limits them to their own team's questions. */
  openToOwners?: true;
  /** A read that the switch in the header leaves alone, since it is about the sources themselves. */
  neverNarrowed?: true;
  /** `read` is served by GET. `record` writes only to our own store. `change` is refused when read-only. */
  effect: "read" | "record" | "change";
  /** Its place in the public API, under /api/v1. `:name` parts and the query join the input as text, and a raw body as `body`. */
  route?: { method: "GET" | "POST" | "DELETE"; path: string; rawBody?: true };
  input: Schema;
  /** The fields that the public API promises, for the OpenAPI document. */
  output?: z.ZodType;
  run(context: Context, input: z.output<Schema>): Output | Promise<Output>;
}

export function defineOperation<Schema extends z.ZodType, Output>(
  operation: Operation<Schema, Output>,
): Operation<Schema, Output> {
  return operation;
}

/** An answer that is sent as a file. */
export class Download {
  constructor(
    readonly filename: string,
    readonly contentType: string,
    readonly body: string | AsyncIterable<string>,
  ) {}
}

export function canSee({ principal }: Context, place: AuthScope): boolean {
  return hasRoleAt(principal, "viewer", place);
}
