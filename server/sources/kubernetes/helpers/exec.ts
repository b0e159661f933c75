import { addAbortListener } from "node:events";
import { Writable } from "node:stream";
import type { WebSocket } from "ws";
import { Fault } from "@/server/model/fault";
import { formatDuration, SECOND } from "@/server/model/words";
import type { ShellCall } from "./shell";

/** API servers before 1.30 have only the second. All that it lacks is a way to close standard input. */
export const EXEC_PROTOCOLS = ["v5.channel.k8s.io", "v4.channel.k8s.io"];
const [STDIN, STDOUT, STDERR, STATUS] = [0, 1, 2, 3];
const SILENCE_MS = 45 * SECOND;

interface ExecStatus {
  status?: string;
  reason?: string;
  message?: string;
  details?: { causes?: { reason?: string; message?: string }[] };
}

function parsed(text: string): ExecStatus {
  try {
    return (JSON.parse(text) as ExecStatus | null) ?? {};
  } catch {
    return {};
  }
}

function exitCodeIn({ status, reason, details }: ExecStatus): number | undefined {
  if (status === "Success") return 0;
  const code = Number(details?.causes?.find((cause) => cause.reason === "ExitCode")?.message);
  return reason === "NonZeroExitCode" && code > 0 ? code : undefined;
}

/**
 * Joins an open exec connection to streams, and resolves to the exit code. It never closes the command's input.
 * The command must keep writing, since a pong comes from the API server and says nothing of the node.
 */
export async function attach(
  socket: WebSocket,
  { stdin, stdout, stderr, signal }: Omit<ShellCall, "argv">,
): Promise<number> {
  const status: Buffer[] = [];
  const full = new Set<Writable>();
  let fellSilent = false;

  const silence = setTimeout(() => {
    // While we do not read, the silence is our own.
    if (full.size > 0) return void silence.refresh();
    fellSilent = true;
    socket.terminate();
  }, SILENCE_MS);
  // These keep proxies from closing a connection on which we have nothing to send.
  const pings = setInterval(() => socket.ping(), SILENCE_MS / 3);

  function deliver(stream: Writable, bytes: Buffer): void {
    if (stream.write(bytes) || full.has(stream)) return;
    full.add(stream);
    socket.pause();
    stream.once("drain", () => {
      full.delete(stream);
      if (full.size > 0 || socket.readyState === socket.CLOSED) return;
      silence.refresh();
      socket.resume();
    });
  }

  socket.on("message", (message: Buffer) => {
    silence.refresh();
    const [channel, bytes] = [message[0], message.subarray(1)];
    if (channel === STDOUT) deliver(stdout, bytes);
    else if (channel === STDERR) deliver(stderr, bytes);
    else if (channel === STATUS) status.push(bytes);
  });
  const input = new Writable({
    write: (chunk: Buffer, _encoding, done) => socket.send(Buffer.concat([Buffer.of(STDIN), chunk]), () => done()),
  });
  stdin?.pipe(input);
  socket.resume();
  const listener = signal && addAbortListener(signal, () => socket.terminate());
  await new Promise((resolve) => socket.once("close", resolve));
  listener?.[Symbol.dispose]();
  clearTimeout(silence);
  clearInterval(pings);
  stdin?.unpipe(input);

  signal?.throwIfAborted();
  const said = parsed(Buffer.concat(status).toString());
  const code = exitCodeIn(said);
  if (code !== undefined) return code;
  if (said.message) throw new Fault("unavailable", `The command could not be run to its end: ${said.message}`);
  throw new Fault(
    "unavailable",
    fellSilent
      ? `Nothing was heard from the helper for ${formatDuration(SILENCE_MS)}. Its node, or the network to it, may be down.`
      : "The connection to the helper closed before its command had ended.",
  );
}
