import type { TestContext } from "vitest";
import { eventually } from "@/lab/eventually";
import { applyPolicies } from "@/server/policies/apply-policies";
import type { databasesForFile } from "./database";
import { startProduct } from "./product";
import { startWebhookReceiver } from "./receivers";
import { VolumeCluster } from "./volume-cluster";

const POLICY = { name: "ci", match: { namespaces: ["ci-*"] }, idleFor: "6h", action: "quarantine", mode: "enforce" };

/** A cluster, a database, a channel for team web and one for the operators. The grace period is a day. */
export async function stagePolicies({ onTestFinished }: TestContext, databases: ReturnType<typeof databasesForFile>) {
  const [cluster, database] = [new VolumeCluster(), await databases.next()];
  const [web, operators] = [await startWebhookReceiver(), await startWebhookReceiver()];
  onTestFinished(() => [web, operators].forEach((receiver) => receiver.stop()));
  async function start(policies: object | object[] = {}, { readOnly = false, ...more }: any = {}) {
    const config = {
      grace: "24h",
      owners: { label: "team", contacts: { web: { webhookUrlFile: web.urlFile } } },
      webhook: { urlFile: operators.urlFile, events: ["approvals"] },
      policies: [policies].flat().map((policy) => ({ ...POLICY, ...policy })),
      ...more,
    };
    const product = await startProduct(null, { ...database, readOnly, config, sources: [cluster.source()] });
    onTestFinished(() => product.stop());
    const { runtime } = product;
    const view = async (index = 0) => (await product.call("policies.list", {})).items[index];
    return {
      ...product,
      view,
      /** One look, and the end of its runs. */
      async look() {
        await applyPolicies(runtime);
        const where = { endedAt: null, waitingFor: null };
        await eventually("the runs to end", async () => (await runtime.store.db.run.count({ where })) === 0, {
          intervalMs: 20,
        });
      },
      rowOn: async (name: string, index = 0) =>
        Object.values((await view(index)).rows)
          .flat()
          .find(({ ref }) => ref.name === name)!,
      trail: async (action: string) => (await product.all("/audit", { action })).toReversed(),
      /** As if all that policies have done had been done earlier. */
      age: (ms: number) =>
        runtime.store.write(({ db }) =>
          db.policyAction.updateMany({ data: { at: { decrement: ms }, outcomeAt: { decrement: ms } } }),
        ),
    };
  }
  return { cluster, start, web, operators };
}
