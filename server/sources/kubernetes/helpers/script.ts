import { PassThrough, Writable } from "node:stream";
import { Fault } from "@/server/model/fault";
import { describeRef, type Ref } from "@/server/model/ref";
import { capitalize, MIB } from "@/server/model/words";
import type { HelperShell, ShellCall } from "./shell";

const MOST_LINES = 20;
const LONGEST_LINE = 16_384;

export interface Script extends Pick<ShellCall, "argv" | "signal"> {
  pod: Ref;
  /** Sees each line of standard error, a character for each byte. True means that the line was no complaint. */
  onLine?: (line: string) => boolean;
  /** A Fault for the first lines of complaint, where there is more to say than to quote them. */
  explain?: (complaints: readonly string[]) => Fault | undefined;
}

/** What a pod wrote, with a character for each byte, as one line that is safe in a page, a log or a terminal. */
export function safeText(bytes: string, longest = 200): string {
  const buffer = Buffer.from(bytes, "latin1");
  const decoded = buffer.toString();
  const text = Buffer.from(decoded).equals(buffer)
    ? decoded
    : bytes.replaceAll(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
  const letters = Array.from(
    text.replaceAll(/[\p{C}\p{Zl}\p{Zp}]/gu, (char) =>
      char === "\n" ? "\\n" : `\\u{${char.codePointAt(0)?.toString(16)}}`,
    ),
  );
  return (letters.length > longest ? letters.toSpliced(longest / 2, letters.length - longest, "…") : letters).join("");
}

async function run(
  shell: HelperShell,
  { pod, argv, signal, onLine, explain }: Script,
  streams: Pick<ShellCall, "stdin" | "stdout">,
): Promise<void> {
  const complaints: string[] = [];
  const take = (line: string): void => {
    if (line && !onLine?.(line) && complaints.length < MOST_LINES) complaints.push(line);
  };
  let rest = "";
  const stderr = new Writable({
    write(chunk: Buffer, _encoding, done) {
      const lines = (rest + chunk.toString("latin1")).split("\n");
      rest = (lines.pop() ?? "").slice(0, LONGEST_LINE);
      for (const line of lines) take(line);
      done();
    },
  });
  const code = await shell.run(pod, { argv, signal, stderr, ...streams });
  take(rest);
  if (code === 0) return;
  const said = complaints.slice(0, 2).map((line) => safeText(line));
  throw (
    explain?.(complaints) ??
    new Fault(
      "refused",
      `The command in helper ${describeRef(pod)} failed with exit code ${code}${said.length > 0 ? `: ${said.join("; ")}` : "."}`,
    )
  );
}

/** Resolves to what the script printed, up to `mostBytes`. Any exit code but 0 is a Fault. */
export async function runScript(shell: HelperShell, script: Script, mostBytes = MIB): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  const stdout = new Writable({
    write(chunk: Buffer, _encoding, done) {
      bytes += chunk.length;
      if (bytes <= mostBytes) chunks.push(chunk);
      done();
    },
  });
  await run(shell, script, { stdout });
  if (bytes > mostBytes)
    throw new Fault("refused", `${capitalize(describeRef(script.pod))} printed more output than its task allows.`);
  return Buffer.concat(chunks);
}

/** Streams one script's output into another. The first to fail stops the other, and is the cause that is thrown. */
export async function pipeScripts(shell: HelperShell, sender: Script, receiver: Script): Promise<void> {
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...[sender.signal ?? [], receiver.signal ?? []].flat()]);
  const pipe = new PassThrough({ highWaterMark: MIB });
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const halves = [
    // The receiver sees the end of the stream only if the sender succeeded.
    run(shell, { ...sender, signal }, { stdout: pipe }).then(() => pipe.end()),
    run(shell, { ...receiver, signal }, { stdin: pipe, stdout: nowhere }).then(() => pipe.resume()),
  ];
  await Promise.all(halves.map((half) => half.catch((error: unknown) => failure.abort(error))));
  failure.signal.throwIfAborted();
}
