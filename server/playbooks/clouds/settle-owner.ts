import { z } from "zod";
import { soleTagOf } from "@/server/inventory/disks/marks";
import { ownerOverrideKeys, OwnerOverrides, type OwnerOverride } from "@/server/inventory/disks/owner-overrides";
import type { Inventory } from "@/server/inventory/inventory";
import { Disks, type Disk } from "@/server/model/cloud";
import type { Choice, ChoiceValue } from "@/server/model/plan";
import { describeDisk } from "../parts/disks";
import { rememberStep } from "../parts/remember";
import { commonOptions, definePlaybook, targetOf } from "../playbook";

const CONNECTED = "cluster:";

const options = commonOptions.extend({
  /** `cluster:<source id>`, `gone`, `other`, or `unknown` to take back what was said. */
  owner: z.string().default(""),
  name: z.string().trim().max(253).optional(),
  note: z.string().trim().max(1000).default(""),
  scope: z.enum(["disk", "tag"]).default("disk"),
});

function ownersFor(disk: Disk, settled: boolean, inventory: Inventory): ChoiceValue[] {
  return [
    ...inventory.peers(disk, "kubernetes").map(({ source }) => ({
      value: CONNECTED + source,
      label: `Cluster ${source}`,
      help: "It becomes an orphan while no PV there names it.",
    })),
    { value: "gone", label: "A cluster or machine that no longer exists", help: "It becomes an orphan." },
    {
      value: "other",
      label: "Someone else, who still wants it",
      help: "It counts as held, and is no longer a finding.",
    },
    ...(settled ? [{ value: "unknown", label: "Take back what is on the record" }] : []),
  ];
}

/** Puts a person's word on the record, where the facts cannot say whose a disk is. */
export const settleOwner = definePlaybook({
  id: "settle-owner",
  options,
  plan({ target, options: { owner, note, ...given } }, inventory) {
    const disk = targetOf(inventory, target, Disks);
    const [tag, keys] = [soleTagOf(disk, inventory.registry), ownerOverrideKeys(disk, inventory.registry)];
    const key = (given.scope === "tag" && keys.tag) || keys.disk;
    const what = key === keys.disk ? describeDisk(disk) : `every disk tagged ${tag?.name}`;
    const owners = ownersFor(disk, inventory.recall(OwnerOverrides, key) !== undefined, inventory);
    const cluster = owner.startsWith(CONNECTED) ? owner.slice(CONNECTED.length) : undefined;
    const name = cluster ?? given.name ?? tag?.name ?? "";
    const named = owner === "gone" || owner === "other";
    const identity = (cluster && inventory.source(cluster)?.identity) || null;
    const override: OwnerOverride | null =
      cluster || named ? { owner: named ? owner : "connected", name, identity, note, at: inventory.now } : null;

    const scopes = [
      { value: "disk", label: "This disk" },
      {
        value: "tag",
        label: `Every disk tagged ${tag?.name}`,
        help: "This answer never makes an orphan of a disk that is created later.",
      },
    ];
    const choices: Choice[] = [
      { type: "one", option: "owner", label: "Whose is it?", value: owner, values: owners },
      ...(named ? [{ type: "text" as const, option: "name", label: "Their name", value: name }] : []),
      ...(tag
        ? [{ type: "one" as const, option: "scope", label: "This applies to", value: given.scope, values: scopes }]
        : []),
      {
        type: "text",
        option: "note",
        label: "How you know",
        help: "Shown with the disk, and kept in the audit trail.",
        value: note,
      },
    ];
    const lacking = [
      ...(owners.some(({ value }) => value === owner) ? [] : ["Choose whose it is."]),
      ...(named && !name ? ["Give their name."] : []),
      ...(note ? [] : ["Say how you know. It goes on the record."]),
      ...(given.scope === "tag" && !tag
        ? ["It has no tag that identifies a cluster, so this can apply only to the one disk."]
        : []),
    ];
    const title = override
      ? `Record that ${what} belongs to ${name}${owner === "gone" ? ", which is gone" : ""}: ${note}`
      : `Record that it is not known who ${what} belongs to`;
    return {
      title: `Say who ${what} belongs to`,
      summary: "Nothing in the cloud changes. Your answer decides the verdict. Deleting takes a separate plan.",
      undo: { possible: true, text: "What is on the record can be changed or taken back." },
      steps:
        lacking.length > 0
          ? []
          : [rememberStep(disk, OwnerOverrides, key, override, { title, reason: "The facts alone cannot tell." })],
      blockers: lacking.map((message) => ({ message })),
      choices,
    };
  },
});
