import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { createServer, request } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Lab } from "@/lab";
import { fleetOf, LISTS, type Samples } from "./fleet";

const PATHS = { ...LISTS, namespaces: "/api/v1/namespaces" };

/** Each object as a list has it: with a comma before it, and no kind. */
function render(samples: Samples, volumes: number, cluster: number) {
  const lists = new Map(Object.values(PATHS).map((path) => [path, [] as Buffer[]]));
  for (const { resource, sample, fill } of fleetOf(samples, volumes, cluster)) {
    const json = fill(sample.json);
    const item = json.replace(/^\{"kind":.*?"metadata":\{/, ',{"metadata":{"resourceVersion":"123456",');
    lists.get(PATHS[resource])?.push(Buffer.from(item));
  }
  return lists;
}

/** As an API server does, or a long launch would take the silence for a dead watch. */
function sendBookmarks(answer: ServerResponse) {
  const bookmark = { type: "BOOKMARK", object: { metadata: { resourceVersion: "123456" } } };
  const timer = setInterval(() => answer.write(`${JSON.stringify(bookmark)}\n`), 60_000);
  answer.on("close", () => clearInterval(timer)).flushHeaders();
}

/** Serves a cluster's identity, namespaces and five big lists from memory, and passes every other call to the lab's API server. */
export async function startReplay(lab: Lab, samples: Samples, volumes: number, cluster = 0) {
  const lists = render(samples, volumes, cluster);
  const identity = JSON.stringify({ metadata: { name: "kube-system", uid: randomUUID() } });
  const [cert, key] = await Promise.all(
    ["crt", "key"].map((end) => readFile(join(lab.dir, "certs", `apiserver.${end}`))),
  );
  const server = createServer({ cert, key }, (asked, answer) => {
    const url = new URL(asked.url!, lab.access.server);
    if (url.pathname === `${PATHS.namespaces}/kube-system`) return void answer.end(identity);
    const items = lists.get(url.pathname);
    if (!items) {
      const passed = request(url, { method: asked.method, headers: asked.headers, ca: lab.access.ca });
      passed.on(
        "response",
        (real) => real.pipe(answer.writeHead(real.statusCode!, real.headers)) && answer.flushHeaders(),
      );
      answer.on("close", () => passed.destroy());
      return void asked.pipe(passed).on("error", () => answer.destroy());
    }
    answer.writeHead(200, { "content-type": "application/json" });
    if (url.searchParams.has("watch")) return sendBookmarks(answer);
    const from = Number(url.searchParams.get("continue"));
    const to = from + (Number(url.searchParams.get("limit")) || items.length);
    const metadata = { resourceVersion: "123456", continue: to < items.length ? String(to) : undefined };
    answer.write(`{"metadata":${JSON.stringify(metadata)},"items":[`);
    answer.write(Buffer.concat(items.slice(from, to)).subarray(1));
    answer.end("]}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const kubeconfig = join(lab.dir, `replay-${volumes}-${cluster}.kubeconfig`);
  const address = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await writeFile(kubeconfig, (await readFile(lab.kubeconfig, "utf8")).replace(lab.access.server, address));
  return { kubeconfig, stop: () => server.close().closeAllConnections() };
}
