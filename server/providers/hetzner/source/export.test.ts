import { expect, test } from "vitest";
import { stringify } from "yaml";
import { exported } from "@/e2e/support/clouds/exported";
import { Machines } from "@/server/model/cloud";
import { GIB } from "@/server/model/words";

const volume = (id: number, fields = {}) => ({
  id,
  name: `data-${id}`,
  server: null,
  status: "available",
  location: { id: 1, name: "fsn1", network_zone: "eu-central" },
  size: 20,
  protection: { delete: false },
  labels: { cluster: "prod" },
  linux_device: `/dev/disk/by-id/scsi-0HC_Volume_${id}`,
  created: "2026-01-02T03:04:05Z",
  ...fields,
});
const volumes = [volume(1), volume(2, { server: 42 })];
const json = (value: unknown) => JSON.stringify(value, null, 2);
const page = (items: object[], next: number | null) =>
  json({ volumes: items, meta: { pagination: { next_page: next, total_entries: 2 } } });

test.each([
  ["JSON", json(volumes)],
  ["YAML", stringify(volumes)],
  ["an older release's JSON, which has no status", json(volumes.map((each) => ({ ...each, status: "" })))],
  ["one describe after another", volumes.map(json).join("\n")],
  ["every page of the API's list", `${page([volumes[0]], 2)}\n${page([volumes[1]], null)}`],
])("reads %s", async (_, text) => {
  const { disks, coverage, limits } = await exported(text);
  const common = { provider: "hetzner", bytes: 20 * GIB, zone: "fsn1", tags: { cluster: "prod" } };
  expect(disks).toMatchObject([
    { ...common, name: "1", state: "available", createdAt: Date.parse("2026-01-02T03:04:05Z") },
    { ...common, name: "2", state: "attached", attachments: [{ machine: "42" }] },
  ]);
  // Hetzner has no managed clusters and no copies of volumes, so only its machines are lacking.
  expect(Object.keys(coverage).filter((kind) => coverage[kind] !== "complete")).toEqual([Machines.id]);
  expect(limits).toContain("It lists no machines, so");
  expect(limits).toContain("€");
});

test.each([
  ["first", page([volumes[0]], 2)],
  ["last", page([volumes[1]], null)],
])("the %s page alone is partial", async (_, text) => {
  expect(Object.values((await exported(text)).coverage)).toContain("partial");
});

test.each(["server", "protection"])("a list that lacks %s is refused, since all would look free", async (field) => {
  await expect(exported(json([volume(1, { [field]: undefined })]))).rejects.toThrow(`at ${field}`);
});

test("labels that were left out are unknown, and not none", async () => {
  const { disks } = await exported(json([volume(1, { labels: undefined }), volume(2, { labels: null })]));
  expect(disks.map(({ tags }) => tags)).toEqual([null, {}]);
});

test("a list of servers is not taken for volumes", async () => {
  const server = { ...volume(42), size: undefined, linux_device: undefined, volumes: [2], primary_disk_size: 40 };
  await expect(exported(json([server]))).rejects.toThrow("not an export that Unberth knows");
});

test("the table is answered with the command to run", async () => {
  const table = "ID    NAME     SIZE    SERVER   LOCATION   AGE\n101   data-1   20 GB   -        fsn1       3d\n";
  await expect(exported(table)).rejects.toThrow("hcloud volume list -o json");
});
