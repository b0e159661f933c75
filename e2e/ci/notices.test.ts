import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import manifest from "@/package.json";
import { thirdPartyNotices } from "@/scripts/notices.mjs";

const dir = mkdtempSync(join(tmpdir(), "unberth-notices-"));
const dist = join(dir, "package", "dist");
const read = (...path: string[]) => readFileSync(join(...path), "utf8");
const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => join(folder, file));
/** By name and version. */
const notices = new Map<string, string>();

beforeAll(() => {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "pipe" });
  // Its scripts would empty dist under the other tests.
  execFileSync("npm", ["pack", "--ignore-scripts", `--pack-destination=${dir}`], { stdio: "pipe" });
  execFileSync("tar", ["-xzf", readdirSync(dir)[0]], { cwd: dir });
  const [, ...parts] = read(dist, "THIRD-PARTY-NOTICES.txt").split(/^={100}$/m);
  for (let at = 0; at < parts.length; at += 2) notices.set(parts[at].trim().replace(/ \(.*/, ""), parts[at + 1]);
});
afterAll(() => rmSync(dir, { recursive: true, force: true }));

function noticeOf(folder: string) {
  const { name, version } = JSON.parse(read(folder, "package.json"));
  return notices.get(`${name} ${version}`);
}

test("the package has a notice for each library whose code is in its server", () => {
  const chunks = new Set(["main.js", "demo.js"].map((entry) => join(dist, "server", entry)));
  const folders = new Set<string>();
  for (const chunk of chunks) {
    const code = read(chunk);
    for (const [, next] of code.matchAll(/(?:from |import ?\(?)"(\.\/[\w-]+-[A-Z0-9]{8}\.js)"/g))
      chunks.add(join(dirname(chunk), next));
    // esbuild heads each module with its path.
    for (const [, folder] of code.matchAll(/^\/\/ ((?:\S*\/)?node_modules\/(?:@[^/]+\/)?[^/]+)\//gm))
      folders.add(folder);
  }
  expect(folders.size).toBeGreaterThan(100);
  expect([...folders].filter((folder) => !noticeOf(folder))).toEqual([]);
});

test.for([
  ["the server", "@kubernetes/client-node", "LICENSE"],
  ["the server, through another", "gaxios", "LICENSE"],
  ["the pages", "@tanstack/react-query", "LICENSE"],
  ["the pages, through another", "@floating-ui/dom", "LICENSE"],
  ["the pages, inside Next.js", "next", "dist/compiled/react-dom/LICENSE"],
  ["the fonts", "geist", "LICENSE.txt"],
  ["the styles", "tailwindcss", "LICENSE"],
])("a library of %s, %s, has the whole of its %s", ([, name, file]) => {
  expect(noticeOf(`node_modules/${name}`)).toContain(read("node_modules", name, file).replaceAll("\r\n", "\n").trim());
});

test("a library's NOTICE goes with its licence", () => {
  const notice = thirdPartyNotices(process.cwd(), ["node_modules/playwright-core/index.js"]);
  expect(notice).toContain(read("node_modules/playwright-core/NOTICE").trim());
});

test("every notice has terms, even for a package that ships no licence file", () => {
  const TERMS = /permission|redistribution and use|public domain/i;
  expect([...notices].filter(([, text]) => !TERMS.test(text)).map(([name]) => name)).toEqual([]);
  expect(noticeOf("node_modules/@bufbuild/protobuf")).toMatch(/Redistribution and use[^]*Apache License/);
});

test("tools that are not shipped have no notice", () => {
  const tools = ["vitest", "typescript", "esbuild", "prettier", "oxlint", "@playwright/test"];
  expect(Object.keys(manifest.devDependencies)).toEqual(expect.arrayContaining(tools));
  expect(tools.filter((name) => noticeOf(`node_modules/${name}`))).toEqual([]);
});

test("the source maps that the notices come from are neither shipped nor asked for", () => {
  const served = filesUnder(join(dist, "web", ".next", "static")).filter((file) => /\.(js|css|map)$/.test(file));
  expect(served.length).toBeGreaterThan(10);
  expect(served.filter((file) => file.endsWith(".map") || /^\/[/*]# sourceMappingURL=/m.test(read(file)))).toEqual([]);
});
