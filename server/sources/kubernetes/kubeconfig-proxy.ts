import { BlockList, isIP } from "node:net";
import { domainToASCII } from "node:url";
import { Fault } from "@/server/model/fault";
import { isLoopback } from "@/server/model/loopback";
import { IN_CLUSTER, type Access } from "./kubeconfig";

type Environment = Partial<Record<string, string>>;

const SCHEMES = /^(https?|socks(4a?|5h?)?):$/;

/** As in Go, capitals win. undici's own reading prefers the other case, and knows no address ranges. */
function variable(environment: Environment, name: string): string {
  return environment[name] || environment[name.toLowerCase()] || "";
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 4 ? "ipv4" : "ipv6";
}

function isInRange(host: string, address: string, prefix?: number): boolean {
  const most = isIP(address) === 4 ? 32 : 128;
  if (!isIP(host) || !isIP(address) || (prefix ?? most) > most) return false;
  const range = new BlockList();
  range.addSubnet(address, prefix ?? most, familyOf(address));
  return range.check(host, familyOf(host));
}

/** Whether one entry of NO_PROXY covers a server. No name is ever resolved to find out. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === "*") return true;
  const [, address, prefix] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (address) return isInRange(host, address, Number(prefix));
  const [, name = entry, onlyPort = port] = /^\[(.+)\]:(\d+)$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (onlyPort !== port) return false;
  if (isIP(host) || isIP(name)) return isInRange(host, name);
  const domain = domainToASCII(name.replace(/^\*?\./, ""));
  return domain !== "" && (host.endsWith(`.${domain}`) || (host === domain && !/^\*?\./.test(name)));
}

function parsed(text: string, from: string): URL {
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  // The text is left out, since it may hold a password.
  if (!url?.hostname || !SCHEMES.test(url.protocol))
    throw new Fault("bad-input", `${from} is not the URL of an http, https or socks5 proxy. Correct it.`);
  return url;
}

/** The proxy that kubectl would take to a cluster, if any. */
export function proxyFor({ context, server, cluster }: Access, environment: Environment): URL | undefined {
  const named = cluster["proxy-url"];
  if (typeof named === "string" && named) return parsed(named, `The proxy-url of "${context}"`);
  const { protocol, hostname, port } = new URL(server);
  const [name, usualPort] = protocol === "https:" ? ["HTTPS_PROXY", "443"] : ["HTTP_PROXY", "80"];
  const proxy = variable(environment, name);
  // A pod's proxy is there for the clouds, and could not reach the address of a Service.
  if (!proxy || context === IN_CLUSTER || isLoopback(hostname)) return undefined;
  const host = hostname.replace(/^\[|\]$/g, "");
  const exempt = variable(environment, "NO_PROXY")
    .split(",")
    .some((entry) => covers(entry.trim().toLowerCase(), host, port || usualPort));
  return exempt ? undefined : parsed(proxy, name);
}
