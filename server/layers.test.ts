import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

/** As in docs/architecture.md: each may import from itself and from those before it. */
const LAYERS = [
  "extension-points",
  "model",
  "inventory",
  "holders",
  "findings",
  "playbooks",
  "log",
  "config",
  "sources",
  "inventory-service",
  "store",
  "audit",
  "timeline",
  "runs",
  "auth",
  "integrations",
  "questions",
  "views",
  "policies",
  "providers",
  "extensions",
  "registry",
  "runtime",
  "operations",
  "actions",
  "http",
  "cli",
];
const PURE = LAYERS.slice(0, LAYERS.indexOf("log"));

function importsUnder(folder: string) {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => posix.join(folder, file));
  return files
    .filter((file) => /(?<!\.test)\.tsx?$/.test(file) && !file.includes("/generated/"))
    .flatMap((file) =>
      [
        ...readFileSync(file, "utf8").matchAll(
          /^(?:import|export) (type )?[^;=]*?from "([^"]+)"|\bimport\("([^"]+)"\)/gm,
        ),
      ].map(([, typeOnly, from = "", lazy]) => {
        const path = from || lazy;
        return {
          file,
          typeOnly: Boolean(typeOnly),
          target: path.startsWith(".") ? posix.join(posix.dirname(file), path) : path.replace(/^@\//, ""),
        };
      }),
    );
}

const layerOf = (path: string) => /^server\/([a-z-]+)/.exec(path)?.[1] ?? "";
const isVendors = (path: string) => ["providers", "extensions"].includes(layerOf(path));
const vendorOf = (path: string) => /^server\/(?:providers|extensions)\/([a-z0-9-]+)/.exec(path)?.[1];
const isKubernetesType = ({ target, typeOnly }) => typeOnly && target === "@kubernetes/client-node";
const listed = (imports: ReturnType<typeof importsUnder>) => imports.map(({ file, target }) => `${file} -> ${target}`);
const server = importsUnder("server");

test("imports run one way", () => {
  expect(new Set(server.map(({ file }) => layerOf(file)))).toEqual(new Set(LAYERS));
  const upward = server.filter(({ file, target }) => LAYERS.indexOf(layerOf(target)) > LAYERS.indexOf(layerOf(file)));
  // Extension points are types alone, and name what every layer lets a vendor supply.
  const isAllowed = ({ file, target, typeOnly }) =>
    (layerOf(file) === "extension-points" && typeOnly && !isVendors(target) && layerOf(target) !== "registry") ||
    (isVendors(file) && file.includes("/operations/") && layerOf(target) === "operations");
  expect(listed(upward.filter((each) => !isAllowed(each)))).toEqual([]);
  expect(listed(server.filter(({ target }) => /^(app|components|demo|lab|testing|e2e)\//.test(target)))).toEqual([]);
});

test("what decides does no I/O", () => {
  const allowed = /^(server\/|zod$|shlex$|node:crypto$)/;
  expect(
    listed(
      server
        .filter(({ file, target }) => PURE.includes(layerOf(file)) && !allowed.test(target))
        .filter((each) => !isKubernetesType(each)),
    ),
  ).toEqual([]);
});

test("a vendor does I/O only under source and operations, which nothing but its index.ts imports", () => {
  const doesIo = (path: string) => /\/(source|operations)(\/|$)/.test(path);
  const isPure = (target: string) =>
    /^(zod|shlex|node:crypto)$/.test(target) ||
    [...PURE, "views"].includes(layerOf(target)) ||
    (isVendors(target) && !doesIo(target));
  const deciding = server.filter(({ file }) => isVendors(file) && !doesIo(file));
  const joinsItsHalves = ({ file, target }) =>
    /^server\/\w+\/[^/]+\/index\.ts$/.test(file) && vendorOf(file) === vendorOf(target);
  expect(
    listed(deciding.filter((each) => !isPure(each.target) && !isKubernetesType(each) && !joinsItsHalves(each))),
  ).toEqual([]);
});

test("no vendor imports another", () => {
  const isForeign = ({ file, target }) => isVendors(file) && isVendors(target) && vendorOf(file) !== vendorOf(target);
  expect(listed(server.filter(isForeign))).toEqual([]);
});

test("pages take only types from the server, but for the model and the action", () => {
  const values = [...importsUnder("app"), ...importsUnder("components")].filter(
    ({ typeOnly, target }) => !typeOnly && target.startsWith("server/"),
  );
  expect(new Set(values.map(({ target }) => layerOf(target)))).toEqual(new Set(["model", "actions"]));
});

test("the lab imports nothing from the server, so it cannot merely agree with it", () => {
  expect(
    listed([...importsUnder("lab"), ...importsUnder("demo")].filter(({ target }) => target.startsWith("server/"))),
  ).toEqual([]);
});
