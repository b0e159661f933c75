import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { RealNode } from "@/e2e/support/real-node";
import { eventually } from "@/lab";

const SECOND_NODE = `
  const { startRealNode } = await import("./e2e/support/real-node/index.ts");
  const { pod } = await import("./lab/index.ts");
  const node = await startRealNode();
  await node.addVolume("default/of-a-killed-test");
  await node.kube.apply(pod("default/app", { PVCs: ["of-a-killed-test"] }));
  await node.untilReady("default/app");
  console.log(JSON.stringify([node.dir, (await node.run("readlink", "/proc/1/ns/pid")).trim()]));`;

const output = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: "utf8" });

export default function (node: RealNode) {
  test("a second node runs beside this one, and leaves nothing when its test process is killed outright", async () => {
    const args = ["--import", "tsx", "--input-type=module", "-e", SECOND_NODE];
    const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(() => void child.kill());
    const [labDir, pidNamespace] = JSON.parse((await once(child.stdout, "data"))[0]);
    const dir = dirname(labDir);
    const traces = () => ({
      files: existsSync(dir),
      processes: output("ps", "-eo", "pidns=").includes(pidNamespace.replaceAll(/\D/g, "")),
      loopDevices: output("losetup", "--list").includes("of-a-killed-test"),
      controlGroups: ["", ...readdirSync("/sys/fs/cgroup")].some((each) =>
        existsSync(`/sys/fs/cgroup/${each}/${basename(dir)}`),
      ),
    });
    expect(traces()).toEqual({ files: true, processes: true, loopDevices: true, controlGroups: true });
    expect(output("findmnt", "--list")).not.toContain(basename(dir));

    child.kill("SIGKILL");
    await eventually("every trace to go", () => !Object.values(traces()).includes(true));
    expect(await node.run("ctr", "version")).toContain("Server");
  });
}
