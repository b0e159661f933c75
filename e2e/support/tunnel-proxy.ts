import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer, type AddressInfo, type Server, type Socket } from "node:net";
import { vi } from "vitest";

/** A name that only these proxies know. */
export const BEHIND_PROXY = "cluster.unberth.test";

/** Sets these, and takes away whatever proxy variables the machine has. Undo it with `vi.unstubAllEnvs`. */
export function stubProxyVariables(variables: Record<string, string> = {}) {
  for (const name of ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "GRPC_PROXY"])
    for (const spelling of [name, name.toLowerCase()]) vi.stubEnv(spelling, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

type Join = (client: Socket, target: string, login: string | undefined, answers: [yes: Buffer, no: Buffer]) => void;

function httpProxy(join: Join) {
  return createHttpServer().on("connect", ({ url, headers }, client: Socket) => {
    const login = headers["proxy-authorization"] && atob(headers["proxy-authorization"].replace("Basic ", ""));
    join(client, url!, login, [Buffer.from("HTTP/1.1 200 OK\r\n\r\n"), Buffer.from("HTTP/1.1 403 Forbidden\r\n\r\n")]);
  });
}

/** It asks for a password, and takes host names only. */
function socksProxy(join: Join) {
  return createServer((client) => {
    const next = (answer: Buffer, read: (bytes: Buffer) => void) => client.once("data", read).write(answer);
    const field = (bytes: Buffer, at: number) => bytes.subarray(at + 1, at + 1 + bytes[at]).toString();
    const reply = (code: number) => Buffer.of(5, code, 0, 1, 0, 0, 0, 0, 0, 0);
    client.once("data", () =>
      next(Buffer.of(5, 2), (login) =>
        next(Buffer.of(1, 0), (asked) => {
          const target = `${field(asked, 4)}:${asked.readUInt16BE(asked.length - 2)}`;
          join(client, target, `${field(login, 1)}:${field(login, 2 + login[1])}`, [reply(0), reply(2)]);
        }),
      ),
    );
  });
}

/** Leads `BEHIND_PROXY`, on any port, to one port on loopback. It refuses every other host. */
export async function startTunnelProxy(port: number, type: "http" | "socks5" = "http") {
  const asked: { target: string; login?: string }[] = [];
  const sockets = new Set<Socket>();
  const join: Join = (client, target, login, [yes, no]) => {
    asked.push({ target, login });
    if (!target.startsWith(`${BEHIND_PROXY}:`)) return void client.end(no);
    const server = connect(port, "127.0.0.1", () => {
      client.write(yes);
      client.pipe(server).pipe(client);
    });
    server.on("error", () => client.destroy());
    client.on("close", () => server.destroy());
  };
  const server: Server = type === "http" ? httpProxy(join) : socksProxy(join);
  server.on("connection", (socket) => sockets.add(socket.on("error", () => socket.destroy())));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    host,
    url: `${type}://${host}`,
    asked,
    stop(this: void) {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
