import { expect, test } from "vitest";
import { IN_CLUSTER } from "./kubeconfig";
import { proxyFor } from "./kubeconfig-proxy";

const PROXY = "http://proxy.test:3128/";
const chosen = (server: string, environment: Record<string, string>, cluster = {}, context = "prod") =>
  proxyFor({ context, server, cluster, user: {} }, environment)?.href;

test.each([
  ["*", "api.corp.test", true],
  ["corp.test", "corp.test", true],
  ["corp.test", "api.corp.test", true],
  ["corp.test", "mycorp.test", false],
  [".corp.test", "api.corp.test", true],
  [".corp.test", "corp.test", false],
  ["*.corp.test", "api.corp.test", true],
  ["*.corp.test", "corp.test", false],
  ["other.test, CORP.test ,", "Api.Corp.test", true],
  ["bücher.test", "api.bücher.test", true],
  ["corp.test:6443", "api.corp.test:6443", true],
  ["corp.test:6443", "api.corp.test", false],
  ["corp.test:443", "api.corp.test", true],
  ["192.0.2.0/24", "192.0.2.7:6443", true],
  ["192.0.2.9/25", "192.0.2.7", true],
  ["192.0.2.0/25", "192.0.2.200", false],
  ["0.0.0.0/0", "api.corp.test", false],
  ["192.0.2.7", "192.0.2.7:6443", true],
  ["192.0.2.7", "192.0.2.70", false],
  ["192.0.2.7:443", "192.0.2.7:6443", false],
  ["2.7", "192.0.2.7", false],
  ["2001:db8::/32", "[2001:db8::7]:6443", true],
  ["2001:db8:0::7", "[2001:db8::7]", true],
  ["[2001:db8::7]:6443", "[2001:db8::7]:6443", true],
  ["[2001:db8::7]:6443", "[2001:db8::7]", false],
  ["192.0.2.0/99,:443,.,/,corp/8", "192.0.2.7", false],
  [",.,*.", "api.corp.test", false],
  ["", "localhost:6443", true],
  ["", "127.8.0.1", true],
  ["", "[::1]:6443", true],
])("with NO_PROXY=%s, that %s is reached directly is %s", (NO_PROXY, host, direct) => {
  expect(chosen(`https://${host}`, { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(direct ? undefined : PROXY);
});

test("either case is read, and capitals win unless they are empty", () => {
  const server = "https://api.corp.test";
  expect(chosen(server, { HTTPS_PROXY: PROXY, https_proxy: "http://other.test" })).toBe(PROXY);
  expect(chosen(server, { HTTPS_PROXY: "", https_proxy: "proxy.test:3128" })).toBe(PROXY);
  expect(chosen(server, { HTTPS_PROXY: PROXY, no_proxy: "corp.test" })).toBeUndefined();
  expect(chosen(server, { HTTPS_PROXY: PROXY, NO_PROXY: "other.test", no_proxy: "corp.test" })).toBe(PROXY);
});

test("each scheme has a variable of its own", () => {
  expect(chosen("https://api.corp.test", { HTTP_PROXY: PROXY })).toBeUndefined();
  expect(chosen("http://api.corp.test", { HTTPS_PROXY: PROXY })).toBeUndefined();
  expect(chosen("http://api.corp.test", { HTTP_PROXY: PROXY })).toBe(PROXY);
});

test("proxy-url wins over every variable, also for loopback", () => {
  const environment = { HTTPS_PROXY: "http://other.test", NO_PROXY: "*" };
  expect(chosen("https://127.0.0.1", environment, { "proxy-url": PROXY })).toBe(PROXY);
});

test("a pod reaches its own cluster directly", () => {
  expect(chosen("https://192.0.2.1", { HTTPS_PROXY: PROXY }, {}, IN_CLUSTER)).toBeUndefined();
});

test("a proxy that cannot be used is named by its variable, and its password is not told", () => {
  expect(() => chosen("https://api.corp.test", { HTTPS_PROXY: "ftp://me:hunter2@proxy.test" })).toThrow(
    /^HTTPS_PROXY is not the URL of an http, https or socks5 proxy\. Correct it\.$/,
  );
});
