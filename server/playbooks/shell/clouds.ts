import { join, quote } from "shlex";
import { hostsOf } from "@/server/inventory/disks/machines";
import type { Inventory } from "@/server/inventory/inventory";
import type { CloudAct } from "@/server/model/act";
import { DiskCopies, Disks, type Provider } from "@/server/model/cloud";
import { RESTORE_KEY_TAG } from "@/server/model/marks";
import { legalTags } from "@/server/model/tags";
import { tokenOf } from "../parts/token";
import { AWS_VOLUME, AZURE_DISK, AZURE_SNAPSHOT, GCP_DISK, GCP_SNAPSHOT, settingFlags } from "./disk-flags";

type Tags = Record<string, string | null>;

function flags(values: Record<string, string | null | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
}

/** The cloud's own tool, pinned to the source's account and region where it has them. */
export function cloudTool(inventory: Inventory, source: string, ...words: string[]): string {
  const { type, details: { cloud, region, profile, project, subscription } = {} } = inventory.source(source) ?? {};
  if (type === "openstack")
    return join(["openstack", ...flags({ "os-cloud": cloud, "os-region-name": region }), ...words]);
  if (type === "aws") return join(["aws", ...flags({ profile, region }), ...words]);
  return type === "gcp"
    ? join(["gcloud", ...words, ...flags({ project })])
    : join(["az", ...words, ...flags({ subscription })]);
}

function partition(tags: Tags): { set: [string, string][]; unset: string[] } {
  const entries = Object.entries(tags);
  return {
    set: entries.filter((entry): entry is [string, string] => entry[1] !== null),
    unset: entries.flatMap(([key, value]) => (value === null ? key : [])),
  };
}

function pairs(tags: Tags): string[] {
  return partition(tags).set.map(([key, value]) => `${key}=${value}`);
}

function copyName(key: string): string {
  return `unberth-${tokenOf(key)}`;
}

function openstack(act: CloudAct, inventory: Inventory): string[][] {
  const { name } = act.target;
  switch (act.type) {
    case "detach-disk": {
      // Nova cannot detach from a server that is gone. Cinder can, and refuses if Nova still uses the attachment.
      const id = inventory.resolve(act.target, Disks)?.attachments.find(({ machine }) => machine === act.machine)?.id;
      const gone = hostIsGone(act, inventory);
      return [
        gone && id
          ? ["--os-volume-api-version=3.27", "volume", "attachment", "delete", id]
          : ["server", "remove", "volume", act.machine, name],
      ];
    }
    case "copy-disk":
      return [["volume", "backup", "create", "--force", `--name=${copyName(act.key)}`, name]];
    case "mark-disk": {
      const [set, unset] = [pairs(act.tags), partition(act.tags).unset];
      return Object.entries({ set, unset }).flatMap(([verb, items]) =>
        items.length > 0 ? [["volume", verb, ...items.map((item) => `--property=${item}`), name]] : [],
      );
    }
    case "delete-disk":
      return [["volume", "delete", name]];
    default: {
      const backup = inventory.resolve(act.target, DiskCopies)?.form !== "clone";
      if (act.type === "delete-copy") return [["volume", ...(backup ? ["backup"] : []), "delete", name]];
      const options = flags({
        [backup ? "backup" : "source"]: name,
        type: act.diskType,
        "availability-zone": act.zone,
      });
      return [["--os-volume-api-version=3.47", "volume", "create", ...options, act.displayName]];
    }
  }
}

function hostIsGone({ target, machine }: Extract<CloudAct, { type: "detach-disk" }>, inventory: Inventory): boolean {
  const disk = inventory.resolve(target, Disks);
  return (
    disk !== undefined &&
    hostsOf(disk, inventory).some(({ attachment, power }) => attachment.machine === machine && power === "gone")
  );
}

function aws(act: CloudAct): string[][] {
  const { name } = act.target;
  const tagList = (tags: Tags): object[] => partition(tags).set.map(([Key, Value]) => ({ Key, Value }));
  switch (act.type) {
    case "detach-disk":
      return [["ec2", "detach-volume", `--volume-id=${name}`, `--instance-id=${act.machine}`]];
    case "copy-disk":
      return [["ec2", "create-snapshot", `--volume-id=${name}`, `--description=${copyName(act.key)}`]];
    case "mark-disk": {
      const changes = {
        "create-tags": tagList(act.tags),
        "delete-tags": partition(act.tags).unset.map((Key) => ({ Key })),
      };
      return Object.entries(changes).flatMap(([verb, tags]) =>
        tags.length > 0 ? [["ec2", verb, `--resources=${name}`, `--tags=${JSON.stringify(tags)}`]] : [],
      );
    }
    case "delete-disk":
      return [["ec2", "delete-volume", `--volume-id=${name}`]];
    case "restore-disk": {
      const tags = JSON.stringify([
        { ResourceType: "volume", Tags: tagList({ ...act.tags, Name: act.displayName, [RESTORE_KEY_TAG]: act.key }) },
      ]);
      const standby = act.replicaZones?.find((zone) => zone !== act.zone);
      const replica = { ConfigurationType: "multi-az-1", StandbyAvailabilityZones: [{ AvailabilityZone: standby }] };
      // An io volume needs a figure. This is the least.
      const settings = { ...(act.diskType?.startsWith("io") && { Iops: 100 }), ...act.settings };
      return [
        [
          "ec2",
          "create-volume",
          ...flags({
            "snapshot-id": name,
            "availability-zone": act.zone,
            "volume-type": act.diskType,
            "multi-availability-zone-configuration": standby && JSON.stringify(replica),
            "tag-specifications": tags,
          }),
          ...(act.settings?.KmsKeyId ? ["--encrypted"] : []),
          ...settingFlags(AWS_VOLUME, settings),
        ],
      ];
    }
    case "delete-copy":
      return [["ec2", "delete-snapshot", `--snapshot-id=${name}`]];
  }
}

/** gcloud takes a resource's URL in place of its name, zone and project. */
function gcp(act: CloudAct, inventory: Inventory): string[][] {
  const url = (path: string): string => `https://www.googleapis.com/compute/v1/${path}`;
  const target = url(act.target.name);
  switch (act.type) {
    case "detach-disk":
      return [
        [
          "compute",
          "instances",
          "detach-disk",
          url(act.machine),
          `--disk=${target}`,
          ...(target.includes("/regions/") ? ["--disk-scope=regional"] : []),
        ],
      ];
    case "copy-disk": {
      const key = settingFlags(GCP_SNAPSHOT, inventory.resolve(act.target, Disks)?.setup?.settings);
      return [["compute", "snapshots", "create", copyName(act.key), `--source-disk=${target}`, ...key]];
    }
    case "mark-disk": {
      const changes = { "add-labels": pairs(act.tags), "remove-labels": partition(act.tags).unset };
      return Object.entries(changes).flatMap(([verb, labels]) =>
        labels.length > 0 ? [["compute", "disks", verb, target, `--labels=${labels.join()}`]] : [],
      );
    }
    case "delete-disk":
      return [["compute", "disks", "delete", target, "--quiet"]];
    case "restore-disk": {
      const region = inventory.resolve(act.target, DiskCopies)?.region;
      // A run that knows no replica zones asks the region for two, which a person must do here.
      const place = act.zone
        ? { zone: act.zone }
        : { region, "replica-zones": act.replicaZones?.join() || "ZONE,ZONE" };
      return [
        [
          "compute",
          "disks",
          "create",
          act.displayName,
          ...flags({ "source-snapshot": target, ...place, type: act.diskType }),
          ...settingFlags(GCP_DISK, act.settings),
        ],
      ];
    }
    case "delete-copy":
      return [["compute", "snapshots", "delete", target, "--quiet"]];
  }
}

function azure(act: CloudAct, inventory: Inventory): string[][] {
  const { name } = act.target;
  const group = `--resource-group=${("place" in act && act.place) || name.split("/")[4]}`;
  switch (act.type) {
    case "detach-disk": {
      const body = JSON.stringify({ dataDisksToDetach: [{ diskId: name }] });
      const machine = act.machine.replace(/(\/virtualMachineScaleSets\/[^/]+\/virtualMachines\/)[^/]*_(\d+)$/i, "$1$2");
      return [
        ["resource", "invoke-action", `--ids=${machine}`, "--action=attachDetachDataDisks", `--request-body=${body}`],
      ];
    }
    case "copy-disk": {
      // The group's own location is the default, and need not be the disk's.
      const { region: location, setup } = inventory.resolve(act.target, Disks) ?? {};
      const options = flags({ name: copyName(act.key), source: name, location, incremental: "true" });
      return [["snapshot", "create", group, ...options, ...settingFlags(AZURE_SNAPSHOT, setup?.settings)]];
    }
    case "mark-disk":
      return [
        [
          "disk",
          "update",
          `--ids=${name}`,
          ...pairs(act.tags).flatMap((pair) => ["--set", `tags.${pair}`]),
          ...partition(act.tags).unset.flatMap((key) => ["--remove", `tags.${key}`]),
        ],
      ];
    case "delete-disk":
      return [["disk", "delete", `--ids=${name}`, "--yes"]];
    case "restore-disk":
      return [
        [
          "disk",
          "create",
          group,
          ...flags({ name: act.displayName, source: name, sku: act.diskType, zone: act.zone?.match(/\d$/)?.[0] }),
          ...flags({ location: inventory.resolve(act.target, DiskCopies)?.region }),
          ...settingFlags(AZURE_DISK, act.settings),
        ],
      ];
    case "delete-copy":
      return [["snapshot", "delete", `--ids=${name}`]];
  }
}

const DIALECTS: Record<Provider, (act: CloudAct, inventory: Inventory) => string[][]> = { openstack, aws, gcp, azure };

/** GCE and Azure reuse names and take no precondition, so the command first tests the disk's own id. */
function identityTest({ target }: CloudAct, provider: Provider, inventory: Inventory): string[] {
  if (target.kind !== Disks.kind || (provider !== "gcp" && provider !== "azure")) return [];
  const words =
    provider === "gcp"
      ? ["compute", "disks", "describe", `https://www.googleapis.com/compute/v1/${target.name}`, "--format=value(id)"]
      : ["disk", "show", `--ids=${target.name}`, "--query=uniqueId", "--output=tsv"];
  return [`[ "$(${cloudTool(inventory, target.source, ...words)})" = ${quote(target.uid ?? "")} ]`];
}

/** One command a line, so that a script which stops on error stops at the first that fails. */
export function cloudCommand(act: CloudAct, inventory: Inventory): string {
  const { source } = act.target;
  const provider = inventory.source(source)?.type as Provider;
  const legal = "tags" in act ? ({ ...act, tags: legalTags(provider, act.tags) } as CloudAct) : act;
  const commands = inventory.optional(() => DIALECTS[provider](legal, inventory));
  return [
    ...identityTest(act, provider, inventory),
    ...commands.map((words) => cloudTool(inventory, source, ...words)),
  ].join("\n");
}
