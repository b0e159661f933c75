import { Fault } from "@/server/model/fault";
import { EXPORT_AGAIN, type Block } from "./splitter";

const START = /^\s*==== START (logs for container \S+ of pod \S+ ====)/;

/** A container's logs in `kubectl cluster-info dump`. They may hold anything, and need not end with a line end. */
export function logsAt(name: string, first: string): Block | undefined {
  const container = START.exec(first)?.[1];
  if (!container) return undefined;
  const end = `==== END ${container}`;
  let [line, lastLine, ended] = [0, 0, false];
  return {
    holds: () => !ended,
    add(text, number) {
      [line, lastLine, ended] = [line || number, number, text.trimEnd().endsWith(end)];
    },
    finish() {
      if (ended) return [{ type: "logs", line, lastLine }];
      const problem = "the logs that start here never end, so the file was cut short";
      throw new Fault("bad-input", `${name}, line ${line}: ${problem}. ${EXPORT_AGAIN}`);
    },
  };
}
