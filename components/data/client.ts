import { tabCluster } from "@/components/clusters/choice";
import { paths, withParams } from "@/components/paths";
import type { Result } from "@/server/actions/gateway";
import { Fault, type FaultData } from "@/server/model/fault";
import type { InputOf, OperationName, OutputOf } from "@/server/operations";

function unreachable(cause: unknown): never {
  throw new Fault("unavailable", "The server did not answer. Check that Unberth is still running.", { cause });
}

export function queryUrl<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  cluster?: string | null,
): string {
  return withParams(`/api/query/${name}`, { input: JSON.stringify(input), cluster });
}

function faultFrom({ code, message, fields }: FaultData): Fault {
  if (code === "unauthenticated" && location.pathname !== paths.signIn)
    location.assign(withParams(paths.signIn, { next: location.pathname + location.search }));
  return new Fault(code, message, { fields });
}

/** The JSON of an answer from our API. Any failure is thrown as a Fault. */
export async function fetchJson<T>(url: string, init?: RequestInit): Promise<T> {
  const response = await fetch(url, init).catch(unreachable);
  if (response.ok) return (await response.json()) as T;
  const body = (await response.json().catch(() => null)) as { error?: FaultData } | null;
  throw faultFrom(body?.error ?? { code: "unavailable", message: `The server answered ${response.status}.` });
}

export function read<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
  return fetchJson(queryUrl(name, input, tabCluster()));
}

export type ServerAction<Input, Output> = (input: Input) => Promise<Result<Output>>;

/** What a server action answers. Any failure is thrown as a Fault. */
export async function callAction<Input, Output>(action: ServerAction<Input, Output>, input: Input): Promise<Output> {
  const result = await action(input).catch(unreachable);
  if (!result.ok) throw faultFrom(result.error);
  return result.value;
}
