import { Fault, messageOf } from "@/server/model/fault";
import { isRecord } from "@/server/model/json";
import { operations } from "@/server/operations";
import { operationNamed } from "@/server/operations/call";
import type { Operation } from "@/server/operations/operation";

export const API_ROOT = "/api/v1";
const QUERY_ROOT = "/api/query/";
const MOST_BODY_BYTES = 8 * 2 ** 20;

/** Fixed paths come first, so that /audit/verify is not taken for /audit/:sequence. */
export const routes = Object.entries<Operation>(operations)
  .flatMap(([name, operation]) =>
    operation.route
      ? {
          name,
          operation,
          ...operation.route,
          pattern: new RegExp(
            `^${API_ROOT}${operation.route.path.replaceAll(".", "\\.").replaceAll(/:(\w+)/g, "(?<$1>[^/]+)")}/?$`,
          ),
        }
      : [],
  )
  .sort((a, b) => a.path.split(":").length - b.path.split(":").length);

function parseObject(text: string, what: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw new Fault("bad-input", `${what} is not JSON: ${messageOf(error)}`);
  }
  if (!isRecord(value)) throw new Fault("bad-input", `${what} must be a JSON object.`);
  return value;
}

async function bodyText({ body }: Request): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > MOST_BODY_BYTES)
      throw new Fault("too-large", "The request body is over the limit of 8 MiB.");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw new Fault("bad-input", "The path is not properly encoded.");
  }
}

export function requireRead(name: string): void {
  if (operationNamed(name).effect !== "read")
    throw new Fault("not-found", `${name} changes things, so it cannot be called with GET.`);
}

/** The operation that a request asks for, with its input still unchecked. */
export async function operationFor(
  request: Request,
  url: URL,
): Promise<{ name: string; input: unknown; cluster?: string }> {
  if (url.pathname.startsWith(QUERY_ROOT) && request.method === "GET") {
    const name = url.pathname.slice(QUERY_ROOT.length);
    requireRead(name);
    const input = parseObject(url.searchParams.get("input") ?? "", "input");
    return { name, input, cluster: url.searchParams.get("cluster") ?? undefined };
  }
  const route = routes.find(({ method, pattern }) => method === request.method && pattern.test(url.pathname));
  if (!route)
    throw new Fault(
      "not-found",
      `There is no route ${request.method} ${url.pathname}. ${API_ROOT}/openapi.json lists them.`,
    );
  const parts = Object.entries(route.pattern.exec(url.pathname)?.groups ?? {}).map(([key, part]) => [
    key,
    decoded(part),
  ]);
  const query = [...url.searchParams].filter(([, value]) => value !== "");
  const body = route.rawBody ? { body: request.body } : parseObject(await bodyText(request), "The request body");
  return { name: route.name, input: { ...Object.fromEntries(query), ...body, ...Object.fromEntries(parts) } };
}
