import type { Grant, Principal } from "@/server/model/principal";
import { MINUTE } from "@/server/model/words";
import type { Store } from "@/server/store/store";
import { hashOf, newSecret } from "./secrets";

/** Lets a secret scanner, and us, tell these from any other bearer token. */
const PREFIX = "unberth_";
const LAST_USED_PRECISION_MS = 5 * MINUTE;

export function newApiToken(): { token: string; hash: string } {
  const token = PREFIX + newSecret();
  return { token, hash: hashOf(token) };
}

function callerName({ ownerName, name }: { ownerName: string; name: string }): string {
  return `${ownerName} (token ${name})`;
}

/** A stored principal tells only its token's owner and name, so every token that it may have been must still work. */
export async function tokenStillWorks({ id, name }: Principal, calledAt: number, store: Store): Promise<boolean> {
  const rows = await store.db.apiToken.findMany({ where: { ownerId: id, createdAt: { lte: calledAt } } });
  const ends = rows
    .filter((row) => callerName(row) === name)
    .map(({ expiresAt, revokedAt }) => Math.min(expiresAt, revokedAt ?? Infinity))
    .filter((end) => end >= calledAt);
  return ends.length > 0 && ends.every((end) => end > Date.now());
}

/** Read from the database on every call, so that a revocation holds at once on every replica. */
export async function principalOfToken(token: string, store: Store): Promise<Principal | null> {
  const row = token.startsWith(PREFIX) ? await store.db.apiToken.findUnique({ where: { hash: hashOf(token) } }) : null;
  const now = Date.now();
  if (!row || row.revokedAt !== null || row.expiresAt <= now) return null;
  if (now - (row.lastUsedAt ?? 0) > LAST_USED_PRECISION_MS) {
    // Reading must still work when the database cannot be written.
    await store
      .write(({ db }) => db.apiToken.update({ where: { id: row.id }, data: { lastUsedAt: now } }))
      .catch(() => {});
  }
  return {
    id: row.ownerId,
    name: callerName(row),
    username: row.ownerName,
    via: "token",
    groups: [],
    grants: JSON.parse(row.grants) as Grant[],
  };
}
