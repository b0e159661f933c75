import { setFlagsFromString } from "node:v8";
import { CommanderError } from "commander";
import { isFault } from "@/server/model/fault";
import { buildProgram } from "./program";
import { printable } from "./report";

const BAD_INPUT = 2;
const BUG = 3;

// By default V8 lets the heap grow to four times what is live before it collects, which a container's limit may not.
setFlagsFromString("--heap-growing-percent=40");
// Each change replaces a few long-lived objects among many that die young, which riddles the old space with holes.
// These keep short-lived objects out of it, and have V8 compact it sooner.
setFlagsFromString("--no-allocation-site-pretenuring --optimize-for-size");
// On the few cores that a container gets, helper threads cost more time than they save.
setFlagsFromString("--no-parallel-scavenge");

try {
  await buildProgram().parseAsync();
} catch (error) {
  // Commander has already printed its message, or the help that was asked for.
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : BAD_INPUT);
  console.error(isFault(error) ? `unberth: ${error.message.split("\n").map(printable).join("\n")}` : error);
  process.exit(isFault(error) ? BAD_INPUT : BUG);
}
