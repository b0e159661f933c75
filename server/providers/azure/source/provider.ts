import pLimit from "p-limit";
import type { z } from "zod";
import type { Disk, DiskAttachment, DiskCopy, DiskSettings, Machine } from "@/server/model/cloud";
import type { Fact } from "@/server/model/fact";
import { Fault } from "@/server/model/fault";
import { RESTORE_KEY_TAG } from "@/server/model/marks";
import { legalTags } from "@/server/model/tags";
import { listOf } from "@/server/model/words";
import { unlessAbsent } from "@/server/sources/cloud/faults";
import { resourceName, withChanges } from "@/server/sources/cloud/fields";
import { Http } from "@/server/sources/cloud/http";
import type { CloudProvider, Collection, Listing, RestoreRequest, Tags } from "@/server/sources/cloud/provider";
import { marks } from "../marks";
import { Arm, compute, isMissingGroup } from "./arm";
import type { AzureConfig } from "./config";
import { CopyPlaces } from "./copy-places";
import {
  copyOf,
  diskOf,
  diskSchema,
  groupNameOf,
  machineOf,
  machineSchema,
  parseId,
  scaleSetSchema,
  snapshotSchema,
} from "./resources";
import { diskFields, snapshotFields } from "./setup";

const VMS = "virtualMachines";
const SETS = "virtualMachineScaleSets";
const WITH_POWER = { $expand: "instanceView" };

/** Making a disk or a snapshot also takes a right to what the request names. */
function toMake({ diskEncryptionSetId }: DiskSettings, ...linked: string[]): string {
  const actions = [...linked, ...(diskEncryptionSetId ? ["diskEncryptionSets/read"] : [])];
  return listOf(["write", ...actions.map((action) => `Microsoft.Compute/${action}`)]);
}

class ManagedDisks implements CloudProvider {
  readonly type = "azure";
  readonly disks: Collection<Disk> = {
    list: async () => {
      const listing = await this.bareDisks.list();
      return { ...listing, facts: await pLimit(4).map(listing.facts, (disk) => this.placed(disk)) };
    },
    get: async (id) => {
      const disk = await this.bareDisks.get(id);
      return disk && this.placed(disk);
    },
  };
  readonly copies = this.stored(
    "snapshots",
    snapshotSchema.transform((snapshot) => copyOf(snapshot, this.source)),
  );
  readonly machines: Collection<Machine> = {
    list: () => this.inEachScope(this.machineScopes, [VMS, SETS, `${SETS}/${VMS}`], (scope) => this.machinesIn(scope)),
    get: async (id) => {
      const machine = await this.machine(id);
      return machine && machineOf(machine, this.source);
    },
  };
  private readonly bareDisks = this.stored(
    "disks",
    diskSchema.transform((disk) => diskOf(disk, this.source)),
  );
  private readonly http = new Http();
  private readonly arm: Arm;
  private readonly subscription: string;
  private readonly machineScopes: string[];
  /** These take in the group for copies, where a restored disk can go too. */
  private readonly storageScopes: string[];
  private readonly missingScopes = new Set<string>();
  private readonly places: CopyPlaces;

  constructor(
    private readonly source: string,
    private readonly config: AzureConfig,
  ) {
    const { resourceGroups, copyResourceGroup } = config;
    const subscription = `/subscriptions/${config.subscription.toLowerCase()}`;
    const scopesFor = (groups: string[]): string[] =>
      resourceGroups.length > 0 ? [...new Set(groups.map((group) => this.scopeOf(group)))] : [subscription];
    this.subscription = subscription;
    this.arm = new Arm(this.http, config);
    this.machineScopes = scopesFor(resourceGroups);
    this.storageScopes = scopesFor(copyResourceGroup ? [...resourceGroups, copyResourceGroup] : resourceGroups);
    this.places = new CopyPlaces(this.arm, {
      subscription,
      configured: copyResourceGroup?.toLowerCase(),
      isRead: (group) => this.isRead(`${this.scopeOf(group)}/`),
    });
  }

  get limits(): string[] | undefined {
    const { resourceGroups } = this.config;
    if (resourceGroups.length === 0) return undefined;
    return [
      `Only these resource groups are read: ${resourceGroups.join(", ")}.`,
      ...[...this.missingScopes].map((scope) => `Azure has no resource group ${groupNameOf(scope)}.`),
    ];
  }

  details(): Record<string, string> {
    const { subscription, resourceGroups, copyResourceGroup } = this.config;
    return {
      subscription,
      ...(resourceGroups.length > 0 && { resourceGroups: resourceGroups.join(", ") }),
      ...(copyResourceGroup && { copyResourceGroup }),
    };
  }

  async detach(disk: Disk, attachment: DiskAttachment): Promise<void> {
    const machine = await this.machine(attachment.machine);
    if (!machine)
      throw new Fault(
        "unavailable",
        `The disk is managed by ${attachment.machine}, which is gone. Azure must clear that itself.`,
      );
    if (machine.storageProfile?.osDisk?.managedDisk?.id === disk.name) {
      throw new Fault(
        "refused",
        `This is the OS disk of ${machine.name}, and is freed only when that machine is deleted.`,
      );
    }
    const type = parseId(machine.id)?.type ?? VMS;
    const call = compute(`${machine.id}/attachDetachDataDisks`, type, "attachDetachDataDisks/action");
    await this.arm.change("POST", call, { dataDisksToDetach: [{ diskId: disk.name }] });
  }

  async copy(disk: Disk, key: string, tags: Tags, place?: string): Promise<string> {
    const name = resourceName(`unberth-${disk.displayName}`, disk.uid, key);
    const own = groupNameOf(disk.name);
    const id = this.idIn(place ?? disk.copyPlace?.name ?? own, "snapshots", name);
    // An act with no place is of an early release, which may have begun the copy beside the disk.
    for (const each of new Set(place ? [id] : [this.idIn(own, "snapshots", name), id]))
      if (await this.copies.get(each)) return each;
    const settings = disk.setup?.settings ?? {};
    const body = { location: disk.region, tags, ...snapshotFields(disk.name, settings) };
    await this.arm.change("PUT", compute(id, "snapshots", toMake(settings, "disks/beginGetAccess/action")), body);
    return id;
  }

  /** Tags are replaced as a whole, and their keys ignore case. */
  async mark(disk: Disk, changes: Record<string, string | null>): Promise<void> {
    const changed = new Set(Object.keys(changes).map((key) => key.toLowerCase()));
    const others = Object.entries(disk.tags ?? {}).filter(([key]) => !changed.has(key.toLowerCase()));
    await this.arm.change("PATCH", compute(disk.name, "disks", "write"), {
      tags: withChanges(Object.fromEntries(others), changes),
    });
  }

  async deleteDisk({ name }: Disk): Promise<void> {
    await unlessAbsent(this.arm.change("DELETE", compute(name, "disks", "delete")));
  }

  async restore(copy: DiskCopy, request: RestoreRequest): Promise<string> {
    const { key, displayName, zone, diskType, tags, settings, place } = request;
    const id = this.idIn(place ?? groupNameOf(copy.name), "disks", resourceName(displayName, key));
    if (await this.disks.get(id)) return id;
    await this.arm.change("PUT", compute(id, "disks", toMake(settings)), {
      location: copy.region,
      zones: zone ? zone.split("-").slice(-1) : undefined,
      sku: diskType ? { name: diskType } : undefined,
      tags: legalTags(marks, { ...tags, [RESTORE_KEY_TAG]: key }),
      ...diskFields(copy.name, settings),
    });
    return id;
  }

  async deleteCopy({ name }: DiskCopy): Promise<void> {
    await unlessAbsent(this.arm.change("DELETE", compute(name, "snapshots", "delete")));
  }

  close(): Promise<void> {
    return this.http.close();
  }

  private scopeOf(group: string): string {
    return `${this.subscription}/resourceGroups/${group.toLowerCase()}`;
  }

  private isRead(id: string): boolean {
    return this.storageScopes.some((scope) => id.startsWith(`${scope}/`));
  }

  /** What is made outside the groups that we read would never be seen again. */
  private idIn(group: string, type: string, name: string): string {
    const id = parseId(`${this.scopeOf(group)}/providers/Microsoft.Compute/${type}/${name}`)?.id;
    if (id && this.isRead(id)) return id;
    throw new Fault("refused", `Resource group ${group} is not among the \`resourceGroups\` that are read.`);
  }

  private async placed(disk: Disk): Promise<Disk> {
    return { ...disk, copyPlace: await this.places.of(disk) };
  }

  private stored<T extends Fact>(type: string, schema: z.ZodType<T>): Collection<T> {
    return {
      list: () =>
        this.inEachScope(this.storageScopes, [type], (scope) =>
          this.arm.all(schema, compute(`${scope}/providers/Microsoft.Compute/${type}`, type)),
        ),
      get: async (name) => {
        const parsed = parseId(name);
        const ours = parsed?.type === type && this.isRead(parsed.id);
        return ours ? this.arm.find(schema, compute(parsed.id, type)) : null;
      },
    };
  }

  /** A list leaves out what we may not read, without saying so. It is whole only where a role covers its scope. */
  private async inEachScope<T extends Fact>(
    scopes: string[],
    types: string[],
    list: (scope: string) => Promise<T[]>,
  ): Promise<Listing<T>> {
    const lists = await Promise.all(scopes.map((scope) => this.unlessMissing(scope, list(scope))));
    const facts = lists.flatMap((each) => each ?? []);
    const actions = types.map((type) => `Microsoft.Compute/${type}/read`);
    for (const scope of scopes.filter((_, i) => lists[i])) {
      const lacking = await this.arm.lacking(scope, actions);
      if (lacking.length === 0) continue;
      const reason = `Azure lists only what these credentials may read, and no role lets them read all of ${scope}.`;
      return {
        facts,
        coverage: {
          state: "partial",
          reason,
          fix: `Grant ${listOf(lacking)} there, or name the \`resourceGroups\` to read.`,
        },
      };
    }
    return { facts };
  }

  /** A group that went with its cluster holds nothing, and must not hide the copies in the others. */
  private async unlessMissing<T>(scope: string, listing: Promise<T[]>): Promise<T[] | null> {
    try {
      const facts = await listing;
      this.missingScopes.delete(scope);
      return facts;
    } catch (error) {
      if (scope === this.subscription || !isMissingGroup(error)) throw error;
      this.missingScopes.add(scope);
      return null;
    }
  }

  private async machine(name: string): Promise<z.output<typeof machineSchema> | null> {
    const parsed = parseId(name);
    if (!parsed?.type.endsWith(VMS))
      throw new Fault("refused", `${name} is not a virtual machine, so it cannot be looked up.`);
    return this.arm.find(machineSchema, compute(parsed.id, parsed.type, "read", WITH_POWER));
  }

  /** The members of a flexible scale set are among the plain machines. */
  private async machinesIn(scope: string): Promise<Machine[]> {
    const limit = pLimit(4);
    const plain = await this.arm.all(machineSchema, compute(`${scope}/providers/Microsoft.Compute/${VMS}`, VMS));
    const sets = await this.arm.all(scaleSetSchema, compute(`${scope}/providers/Microsoft.Compute/${SETS}`, SETS));
    const powered = await this.withPower(scope, plain);
    const members = await limit.map(
      sets.filter(({ orchestrationMode }) => orchestrationMode !== "Flexible"),
      ({ id }) =>
        unlessAbsent(this.arm.all(machineSchema, compute(`${id}/${VMS}`, `${SETS}/${VMS}`, "read", WITH_POWER))),
    );
    return [...powered, ...members.flatMap((each) => each ?? [])].map((machine) => machineOf(machine, this.source));
  }

  /** Only a subscription can be asked for all power states at once. */
  private async withPower(scope: string, machines: z.output<typeof machineSchema>[]): Promise<typeof machines> {
    if (scope.includes("/resourceGroups/"))
      return pLimit(4).map(machines, async (each) => (await this.machine(each.id)) ?? each);
    if (machines.length === 0) return [];
    const call = compute(`${scope}/providers/Microsoft.Compute/${VMS}`, VMS, "read", { statusOnly: "true" });
    const views = new Map((await this.arm.all(machineSchema, call)).map(({ id, instanceView }) => [id, instanceView]));
    return machines.map((machine) => ({ ...machine, instanceView: views.get(machine.id) }));
  }
}

export function openAzure(config: AzureConfig): Map<string, CloudProvider> {
  const id = config.id ?? `azure:${config.subscription}`;
  return new Map([[id, new ManagedDisks(id, config)]]);
}
