import { Fault } from "@/server/model/fault";
import type { Call, Client } from "./client";
import { pathOf, type Resource } from "./discovery";
import { isRefusal, Refusal, type Status } from "./faults";
import type { RawObject } from "./prune";

const PAGE_SIZE = 500;

interface Position {
  resourceVersion?: string;
  continue?: string;
}

/** Apart from the loop, so that a page is garbage while it is still young and not while the next one is awaited. */
export async function readPage(client: Client, call: Call, onPage: (items: RawObject[]) => void): Promise<Position> {
  const { metadata, items } = await client.json<{ metadata?: Position; items?: RawObject[] | null }>(call);
  if (!metadata || items === undefined)
    throw new Fault("unavailable", `The answer for ${call.path} is not a list. Check any proxy on the way.`);
  onPage(items ?? []);
  return metadata;
}

/** Hands over every page of a list, and returns the version that a watch goes on from. */
export async function listPages(client: Client, call: Call, onPage: (items: RawObject[]) => void): Promise<string> {
  let position: Position = {};
  do {
    const query = { limit: String(PAGE_SIZE), ...call.query, continue: position.continue };
    position = await readPage(client, { ...call, query }, onPage);
  } while (position.continue);
  return position.resourceVersion ?? "";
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
