import { parseInput } from "@/server/model/bad-input";
import { Fault } from "@/server/model/fault";
import { hasRole } from "@/server/model/principal";
import { teamsOf } from "@/server/questions/access";
import { recordRefusal } from "./audit/record-refusal";
import { operations, type InputOf, type OperationName, type OutputOf } from "./index";
import { blameNesting, requireShallow } from "./nesting";
import type { Context, Operation } from "./operation";
import { narrowed } from "./viewing";

export function operationNamed(name: unknown): Operation {
  if (typeof name !== "string") throw new Fault("bad-input", "An operation's name must be text.");
  if (!Object.hasOwn(operations, name)) throw new Fault("not-found", `There is no operation "${name}".`);
  return operations[name as OperationName];
}

async function authorizeAndRun(
  context: Context,
  operation: Operation,
  input: unknown,
  cluster?: string,
): Promise<unknown> {
  const asOwner = operation.openToOwners && teamsOf(context.principal, context.runtime.config).length > 0;
  if (!asOwner && !hasRole(context.principal, operation.role))
    throw new Fault("forbidden", `This needs the ${operation.role} role.`);
  if (operation.effect === "change" && context.runtime.readOnly)
    throw new Fault("read-only", "This server is read-only. Start it without --read-only to make changes.");
  requireShallow(input);
  const parsed = parseInput(operation.input, input ?? {});
  const run = async (): Promise<unknown> => operation.run(narrowed(context, operation, parsed, cluster), parsed);
  return operation.route?.rawBody ? run().catch(blameNesting) : run();
}

/**
 * The one way in: authorize, parse, run. A write that is refused or fails goes in the audit trail.
 * `cluster` is what the switch in a page's header is set to.
 */
export async function callByName(context: Context, name: string, input: unknown, cluster?: string): Promise<unknown> {
  const operation = operationNamed(name);
  try {
    return await authorizeAndRun(context, operation, input, cluster);
  } catch (error) {
    if (operation.effect !== "read") await recordRefusal(context, name, input, error);
    throw error;
  }
}

export function call<Name extends OperationName>(
  context: Context,
  name: Name,
  input: InputOf<Name>,
): Promise<OutputOf<Name>> {
  return callByName(context, name, input) as Promise<OutputOf<Name>>;
}
