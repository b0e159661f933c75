import { Fault } from "@/server/model/fault";

const DEEPEST = 64;
/** More than the largest request body can hold. An action's input can reach it by using one part many times. */
const MOST_PARTS = 5_000_000;

/** An upload's stream is passed on unread. */
function isData(value: unknown): value is object {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === Object.prototype || prototype === null;
}

/** Parsing, hashing and storing all recurse, so this does not. */
export function requireShallow(input: unknown): void {
  let level = [input].filter(isData);
  for (let depth = 1, parts = 0; level.length > 0; depth++) {
    const below: object[] = [];
    for (const value of level)
      for (const part of Object.values(value) as unknown[]) {
        if (depth > DEEPEST || ++parts > MOST_PARTS)
          throw new Fault("bad-input", `The input is nested too deeply. The limit is ${DEEPEST} levels.`);
        if (isData(part)) below.push(part);
      }
    level = below;
  }
}

/** An upload is parsed as it streams in, so only running out of stack shows that it is too deep. */
export function blameNesting(error: unknown): never {
  const overflowed = error instanceof RangeError && error.message.includes("call stack");
  throw overflowed ? new Fault("bad-input", "The upload is nested too deeply.") : error;
}
