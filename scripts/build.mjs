// Builds whichever of the database client, the server bundle, the web app and the licence notices is out of date.
//   node scripts/build.mjs [server | web] [--clean]
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { filesInMetafile, filesInSourceMaps, filesInStyles, thirdPartyNotices } from "./notices.mjs";
import { root, runNode } from "./project.mjs";

const dist = join(root, "dist");
const at = (...path) => join(root, ...path);
const SCRIPTS = ["scripts/build.mjs", "scripts/notices.mjs"];
/** Each bundle's list of the files that went into it. */
const BUNDLED = { server: "dist/server.bundled", web: "dist/web.bundled" };
const NOTICES = "dist/THIRD-PARTY-NOTICES.txt";

function fingerprint(inputs) {
  const hash = createHash("sha256");
  for (const input of [...inputs, "package.json", "package-lock.json", ...SCRIPTS].filter((path) =>
    existsSync(at(path)),
  )) {
    const names = statSync(at(input)).isDirectory()
      ? readdirSync(at(input), { recursive: true }).map(String).sort()
      : [""];
    for (const file of names.map((name) => join(input, name))) {
      if (!file.endsWith(".test.ts") && statSync(at(file), { throwIfNoEntry: false })?.isFile())
        hash.update(file).update(readFileSync(at(file)));
    }
  }
  return hash.digest("hex");
}

async function whenStale(name, inputs, output, make) {
  const stamp = join(dist, `${name}.stamp`);
  const isFresh = (print) => existsSync(at(output)) && existsSync(stamp) && readFileSync(stamp, "utf8") === print;
  if (isFresh(fingerprint(inputs))) return;
  mkdirSync(dist, { recursive: true });
  // The web build blocks this process, so the lock cannot be kept fresh and must be slow to go stale.
  const { default: lockfile } = await import("proper-lockfile");
  const release = await lockfile.lock(stamp, { realpath: false, stale: 300_000, retries: { retries: 600, factor: 1 } });
  const print = fingerprint(inputs);
  if (!isFresh(print)) {
    console.error(`Building the ${name}…`);
    await make();
    writeFileSync(stamp, print);
  }
  await release();
}

async function bundleServer() {
  const { dependencies } = JSON.parse(readFileSync(at("package.json"), "utf8"));
  // Not at the top, since every start runs this file and nearly always has nothing to build.
  const { build } = await import("esbuild");
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: { main: "server/cli/main.ts", demo: "demo/main.ts" },
    outdir: "dist/server",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    external: [...Object.keys(dependencies), "pg-native"],
    // Bundled CommonJS packages expect these.
    banner: {
      js: 'import { createRequire as bundleRequire } from "node:module"; var require = bundleRequire(import.meta.url), __dirname = import.meta.dirname;',
    },
    logLevel: "error",
    metafile: true,
  });
  writeFileSync(at(BUNDLED.server), filesInMetafile(metafile).join("\n"));
}

/** dist/web is a whole Next.js project with no sources, so that it also runs from inside node_modules. */
function buildWeb() {
  runNode("node_modules/next/dist/bin/next", ["build"], { env: { ...process.env, NODE_ENV: "production" } });
  const web = join(dist, "web");
  const unneeded = new Set(["cache", "dev", "diagnostics", "types", "trace", "trace-build", "build"]);
  const needed = (path) =>
    !unneeded.has(relative(at(".next"), path).split(sep)[0]) && !path.endsWith(".map") && !path.endsWith(".nft.json");
  rmSync(web, { recursive: true, force: true });
  cpSync(at(".next"), join(web, ".next"), { recursive: true, filter: needed });
  for (const name of ["public", "next.config.js"]) cpSync(at(name), join(web, name), { recursive: true });
  writeFileSync(join(web, "package.json"), '{ "type": "module" }\n');
  dropMapLinks(join(web, ".next", "static"));
  const mapped = [".next/static", ".next/server"].flatMap((folder) => filesInSourceMaps(root, folder));
  writeFileSync(at(BUNDLED.web), [...mapped, ...filesInStyles(root, "app")].join("\n"));
}

/** Or a browser's tools would ask for maps that are not there. */
function dropMapLinks(folder) {
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((each) =>
    /\.(js|css)$/.test(each),
  )) {
    const file = join(folder, name);
    writeFileSync(file, readFileSync(file, "utf8").replace(/\n\/[/*]# sourceMappingURL=.*\s*$/, ""));
  }
}

function writeNotices() {
  const lists = Object.values(BUNDLED).filter((list) => existsSync(at(list)));
  const files = lists.flatMap((list) => readFileSync(at(list), "utf8").split("\n"));
  writeFileSync(at(NOTICES), thirdPartyNotices(root, files));
}

const args = process.argv.slice(2);
if (args.includes("--clean")) rmSync(dist, { recursive: true, force: true });
if (!args.includes("web")) {
  await whenStale("client", ["prisma"], "server/store/generated", () => runNode("scripts/generate.mjs"));
  await whenStale("server", ["server", "demo", "lab"], "dist/server/main.js", bundleServer);
}
if (!args.includes("server")) {
  const inputs = [
    "app",
    "components",
    "public",
    "server/model",
    "server/actions",
    "next.config.js",
    "postcss.config.mjs",
  ];
  await whenStale("pages", inputs, "dist/web/.next/BUILD_ID", buildWeb);
  await whenStale("notices", Object.values(BUNDLED), NOTICES, writeNotices);
}
