import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { connect, createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { eventually, namespace, node, pod } from "@/lab";
import { grant } from "@/lab/control-plane/users";
import { startKubeletPortForward } from "@/lab/substrate/port-forward";
import { labForFile } from "@/e2e/support/lab";
import { BEHIND_PROXY, startTunnelProxy, stubProxyVariables } from "@/e2e/support/tunnel-proxy";
import { Cluster } from "@/server/sources/kubernetes/cluster";
import { PortForward } from "@/server/extensions/substrate/source/port-forward";

const lab = labForFile({ controllers: false, beyondPlaybooks: true });
beforeEach(() => stubProxyVariables());
afterEach(() => vi.unstubAllEnvs());

const HIDDEN = { server: `https://${BEHIND_PROXY}`, "tls-server-name": "kubernetes" };

/** Unberth and the real kubectl, on one kubeconfig: the lab's, with these changes. */
async function clientsWith({ cluster: ofCluster = {}, user = {} }) {
  const config = JSON.parse(await readFile(lab.kubeconfig, "utf8"));
  Object.assign(config.clusters[0].cluster, ofCluster);
  Object.assign(config.users[0].user, user);
  const kubeconfig = join(lab.dir, `${randomUUID()}.kubeconfig`);
  await writeFile(kubeconfig, JSON.stringify(config));
  const cluster = new Cluster("lab", { inCluster: false, kubeconfig });
  onTestFinished(() => cluster.credentials.close());
  const review = { method: "POST", path: "/apis/authentication.k8s.io/v1/selfsubjectreviews", body: {} } as const;
  const flags = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${lab.dir}/cache`, "auth", "whoami", "-o=json"];
  return {
    cluster,
    ours: async (headers = {}) => (await cluster.client.json<any>({ ...review, headers })).status.userInfo,
    kubectl: async () => JSON.parse((await promisify(execFile)(lab.programs.kubectl, flags)).stdout).status.userInfo,
  };
}

async function proxyToLab(type?: "http" | "socks5") {
  const proxy = await startTunnelProxy(Number(new URL(lab.access.server).port), type);
  onTestFinished(proxy.stop);
  return proxy;
}

test.for([
  ["HTTPS_PROXY", "http"],
  ["https_proxy", "http"],
  ["HTTPS_PROXY", "socks5"],
] as const)("%s leads through a proxy (%s), as it does for kubectl", async ([name, type]) => {
  const proxy = await proxyToLab(type);
  stubProxyVariables({
    [name]: `${type}://me:p%40ss@${proxy.host}`,
    NO_PROXY: `${BEHIND_PROXY}:6443,.${BEHIND_PROXY}`,
  });
  const { ours, kubectl } = await clientsWith({ cluster: HIDDEN });
  const expected = await kubectl();
  const [tunnel] = proxy.asked.splice(0);
  expect(tunnel).toEqual({ target: `${BEHIND_PROXY}:443`, login: "me:p@ss" });
  expect([await ours(), proxy.asked]).toEqual([expected, [tunnel]]);
});

test.for(["http", "socks5"] as const)("through a proxy (%s), the server's certificate is checked", async (type) => {
  const cluster = { server: HIDDEN.server, "proxy-url": `${type}://me:word@${(await proxyToLab(type)).host}` };
  await expect((await clientsWith({ cluster })).ours()).rejects.toThrow("failed the TLS check");
});

test("proxy-url wins over the variables, and loopback is reached directly", async () => {
  const [named, other] = await Promise.all([proxyToLab(), proxyToLab()]);
  stubProxyVariables({ HTTPS_PROXY: other.url });
  for (const cluster of [{ ...HIDDEN, "proxy-url": named.url }, {}]) {
    const { ours, kubectl } = await clientsWith({ cluster });
    expect(await ours()).toEqual(await kubectl());
  }
  expect(other.asked).toEqual([]);
});

test.for(["http", "socks5"] as const)("a proxy (%s) that refuses, or is down, gets the blame", async (type) => {
  const proxy = await proxyToLab(type);
  const cluster = { server: "https://other.unberth.test", "proxy-url": `${type}://me:hunter2@${proxy.host}` };
  const { ours } = await clientsWith({ cluster });
  const blame = `The proxy ${proxy.host} could not connect to https://other.unberth.test (`;
  await expect(ours()).rejects.toThrow(blame + (type === "http" ? "status 403" : ""));
  proxy.stop();
  await expect(ours()).rejects.toThrow(blame);
});

test("as, as-uid, as-groups and as-user-extra give the user that they give kubectl", async () => {
  const identity = { as: "zoë", "as-uid": "4711", "as-groups": ["störage", "web"] };
  const { ours, kubectl } = await clientsWith({
    user: { ...identity, "as-user-extra": { "corp.test/scopes (100%)": ["view", "edit"] } },
  });
  expect(await ours()).toEqual(await kubectl());
  expect(await ours()).toMatchObject({ username: "zoë", uid: "4711" });
  expect(await ours({ "Impersonate-User": "ana" })).toEqual({ username: "ana", groups: ["system:authenticated"] });
});

test("as-uid with no as is refused, as kubectl refuses it", async () => {
  const { ours, kubectl } = await clientsWith({ user: { "as-uid": "4711" } });
  await expect(kubectl()).rejects.toThrow("without impersonating a user");
  await expect(ours()).rejects.toThrow('but no "as"');
});

test.for([true, false])("with provideClusterInfo %s, a plugin is told what kubectl tells it", async (provide) => {
  const { token } = await lab.addUser(`plugin-${provide}`);
  const [told, authority] = [join(lab.dir, "told.json"), join(lab.dir, "authority.crt")];
  await writeFile(authority, lab.access.ca);
  const script = `const info = process.env.KUBERNETES_EXEC_INFO; fs.writeFileSync(process.argv[1], info);
    console.log(JSON.stringify({ ...JSON.parse(info), status: { token: process.env.TOKEN } }));`;
  const exec = {
    apiVersion: "client.authentication.k8s.io/v1",
    command: process.execPath,
    args: ["-e", script, told],
    env: [{ name: "TOKEN", value: token }],
    interactiveMode: "Never",
    provideClusterInfo: provide,
  };
  const cluster = {
    ...HIDDEN,
    "proxy-url": (await proxyToLab()).url,
    "certificate-authority": authority,
    "certificate-authority-data": undefined,
    "disable-compression": true,
    extensions: [{ name: "client.authentication.k8s.io/exec", extension: { audience: "prod" } }],
  };
  const { ours, kubectl } = await clientsWith({ cluster, user: { token: undefined, exec } });
  const outcome = async (client: () => unknown) => [await client(), JSON.parse(await readFile(told, "utf8"))];
  const expected = await outcome(kubectl);
  expect(expected[1].spec.cluster?.config).toEqual(provide ? { audience: "prod" } : undefined);
  expect(await outcome(ours)).toEqual(expected);
});

test.for(["http", "socks5"] as const)("a port-forward takes the same proxy (%s) and groups", async (type) => {
  const [proxy, kubelet] = await Promise.all([proxyToLab(type), startKubeletPortForward()]);
  onTestFinished(() => kubelet.stop());
  await lab.kube.apply(namespace("ate"), node("n1"), pod(`ate/${type}`, { spec: { nodeName: "n1" } }));
  await lab.kube.status("Node", "n1", {
    addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port: kubelet.port } },
  });
  const rules = [{ apiGroups: [""], resources: ["pods/portforward"], verbs: ["get", "create"] }];
  await grant(lab, "forwarders", { kind: "Group", name: "forwarders" }, { rules });
  stubProxyVariables({ HTTPS_PROXY: `${type}://me:word@${proxy.host}` });
  const { cluster } = await clientsWith({ cluster: HIDDEN, user: { as: "ana", "as-groups": ["web", "forwarders"] } });
  const forward = new PortForward(() => cluster.credentials.current());
  onTestFinished(() => forward.close());

  const inPod = createServer((socket) => socket.on("error", () => socket.destroy()).end("hello"));
  await once(inPod.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void inPod.close());
  const { hostname, port } = new URL(`tcp://${await forward.to("ate", type, (inPod.address() as AddressInfo).port)}`);
  const greeting = () => text(connect(Number(port), hostname));
  expect(await eventually("the grant to apply", greeting, { timeoutMs: 10_000 })).toBe("hello");
  expect(proxy.asked[0].target).toBe(`${BEHIND_PROXY}:443`);
});
