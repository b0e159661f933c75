import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "@/lab";
import { pod } from "@/lab/manifests";
import { standingOf } from "@/server/inventory/owner-questions";
import type { Principal } from "@/server/model/principal";
import { cloudWorld } from "./cloud-world";
import { databasesForFile } from "./database";
import { ofTeam } from "./owners";
import { startProduct } from "./product";
import { startWebhookReceiver } from "./receivers";
import { withFields } from "./world";
import { sourceOfWorld } from "./world-source";

export const member = (name: string, group: string): Principal => ({
  id: `oidc:${name}`,
  name,
  via: "oidc",
  groups: [],
  ownerGroups: [group],
  grants: [],
});

export const runningPod = (key: string, claim: string) =>
  withFields(pod(key, { claims: [claim] }), { spec: { nodeName: "a" }, status: { phase: "Running" } });

export const claimId = (key: string) => `lab|PersistentVolumeClaim|${key.replace("/", "|")}`;

/**
 * A product on unused claims, each of a team and on a disk. Team `shop` has a group and a webhook, `ml` only a group,
 * and any other nothing.
 */
export function questionBenchesForFile(dialect?: "sqlite" | "postgresql") {
  const databases = databasesForFile(dialect);
  return async ({ onTestFinished }: any, claims: Record<string, string | null>, config: object = {}) => {
    const world = cloudWorld("aws");
    const objects = new Map<string, any[]>();
    for (const [key, team] of Object.entries(claims)) {
      const [claim, pv] = world.claim(key, `vol-${key.split("/")[1]}`, { type: "gp3" }, { policy: "Retain" });
      objects.set(key, [team ? ofTeam(team, claim) : claim, pv]);
      world.put(objects.get(key)![0]);
    }
    const [chat, database] = [await startWebhookReceiver(), await databases.next()];
    onTestFinished(() => chat.stop());
    const sessionSecretFile = join(database.dataDir, "session");
    writeFileSync(sessionSecretFile, "s".repeat(40));
    const roles = [{ group: "storage", role: "operator" }];
    const settings: any = {
      publicUrl: "https://unberth.example.test",
      signIn: { issuer: "https://id.example.test", clientId: "unberth", sessionSecretFile, roles },
      owners: {
        label: "team",
        contacts: { shop: { group: "shop-devs", webhookUrlFile: chat.urlFile }, ml: { group: "ml-devs" } },
      },
      ...config,
    };

    async function open(options: object = {}) {
      const sources = [sourceOfWorld(world), sourceOfWorld(world, "cloud")];
      const product = await startProduct(null, { ...database, config: settings, sources, ...options });
      onTestFinished(() => product.stop());
      const { inventoryService } = product.runtime;
      const entry = async (name: string) => {
        await inventoryService.catchUp();
        return inventoryService.findingsCache.volumes().find(({ volume }) => volume.head.name === name)!;
      };
      const get = (id: string) => product.call("questions.get", { id });
      const ask = (keys: string[], more = {}) =>
        product.call("questions.ask", { volumeIds: keys.map(claimId), ...more });
      return {
        ...product,
        world,
        objects,
        chat,
        entry,
        get,
        ask,
        /** Asks one owner that has a channel, and waits for the delivery. */
        async askAndDeliver(keys: string[], more = {}) {
          const [{ id }] = (await ask(keys, more)).questions;
          await eventually("the delivery", async () => (await get(id)).deadline, { intervalMs: 10 });
          return get(id);
        },
        standing: async (name: string) => standingOf((await entry(name)).volume, inventoryService.inventory()).state,
        /** Oldest first. */
        trail: async (filter = {}) =>
          (await product.all("/audit", filter)).toReversed().filter(({ outcome }) => outcome === "succeeded"),
        another: open,
      };
    }
    return open();
  };
}
