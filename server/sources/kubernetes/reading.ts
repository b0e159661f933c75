import { setImmediate as nextTurn } from "node:timers/promises";
import { Fault } from "@/server/model/fault";
import type { Call, Client, Download } from "./client";
import { pathOf, type Resource } from "./discovery";
import { isRefusal, Refusal, type Status } from "./faults";
import type { RawObject } from "./prune";

const PAGE_SIZE = 500;

interface Position {
  resourceVersion?: string;
  continue?: string;
}

/** A built-in kind's list begins with its metadata, so the way to the next page shows before this one is parsed. */
const CONTINUE_IN_HEAD = /^[^[]*"continue":"([\w=-]+)"/;
const HEAD_BYTES = 2048;

/** Apart from the loop, so that a page is garbage while it is still young and not while the next one is awaited. */
function handOver(page: Download, { path }: Call, onPage: (items: RawObject[]) => void): Position {
  const { metadata, items } = page.parse() as { metadata?: Position; items?: RawObject[] | null };
  if (!metadata || items === undefined)
    throw new Fault("unavailable", `The answer for ${path} is not a list. Check any proxy on the way.`);
  onPage(items ?? []);
  return metadata;
}

export async function readPage(client: Client, call: Call, onPage: (items: RawObject[]) => void): Promise<Position> {
  return handOver(await client.download(call), call, onPage);
}

/** Hands over every page of a list, and returns the version that a watch goes on from. */
export async function listPages(client: Client, call: Call, onPage: (items: RawObject[]) => void): Promise<string> {
  const ask = (from?: string): Promise<Download> =>
    client.download({ ...call, query: { limit: String(PAGE_SIZE), ...call.query, continue: from } });
  for (let page = await ask(); ;) {
    const hint = CONTINUE_IN_HEAD.exec(page.bytes.toString("latin1", 0, HEAD_BYTES))?.[1];
    const next = hint ? ask(hint) : undefined;
    // The API server works on the next page while we parse this one, once the request has had its turn to leave.
    if (next) await Promise.race([next.catch(() => undefined), nextTurn()]);
    const position = handOver(page, call, onPage);
    if (!position.continue) return position.resourceVersion ?? "";
    page = await (next && hint === position.continue ? next : ask(position.continue));
  }
}

/** Null only when the server says that this very object is missing. A 404 for the path itself proves nothing. */
export async function getObject(
  client: Client,
  resource: Resource,
  { namespace, name }: { namespace?: string; name: string },
  call?: Partial<Call>,
): Promise<RawObject | null> {
  try {
    return await client.json<RawObject>({ ...call, path: pathOf(resource, namespace, name) });
  } catch (error) {
    if (isRefusal(error, 404) && error.status.details?.name === name) return null;
    throw error;
  }
}

export interface WatchEvent {
  type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  object: RawObject;
}

/** Resolves when the server ends the watch. */
export function watch(
  client: Client,
  call: Call,
  onOpen: () => void,
  onEvent: (event: WatchEvent) => void,
): Promise<void> {
  const query = { ...call.query, watch: "true", allowWatchBookmarks: "true" };
  return client.lines<WatchEvent | { type: "ERROR"; object: Status }>({ ...call, query }, onOpen, (event) => {
    if (event.type === "ERROR") throw new Refusal(event.object.code ?? 500, event.object);
    onEvent(event);
  });
}

/** Whether the server can no longer go on from our version: it is compacted away, or etcd was restored to before it. */
export function mustListAgain(error: unknown): boolean {
  return isRefusal(error, 410) || (isRefusal(error, 504) && /resource version/i.test(error.message));
}

/** Headers that ask for an object's metadata and nothing else. */
export function metadataOnly(as: "PartialObjectMetadata" | "PartialObjectMetadataList"): Record<string, string> {
  return { Accept: `application/json;as=${as};g=meta.k8s.io;v=v1,application/json` };
}
