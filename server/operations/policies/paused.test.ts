import { expect, test } from "vitest";
import { startProduct } from "@/testing/product";

test("a pause shows to those whose volumes the policy reaches, and its reason to those who see all of them", async (context) => {
  const terms = { idleFor: "1h", action: "quarantine", mode: "enforce" } as const;
  const policies = ["ci", "shop"].map((name) => ({ ...terms, name, match: { namespaces: [`${name}-*`] } }));
  const product = await startProduct(null, { config: { policies } });
  context.onTestFinished(product.stop);
  const viewerOf = (namespace: string) =>
    product.as({ id: "v", name: "v", via: "oidc", groups: [], grants: [{ role: "viewer", namespaces: [namespace] }] });

  await product.call("policies.pause", { name: "ci", reason: "ci-2 is being debugged" });
  expect(await product.call("policies.paused", {})).toMatchObject([{ name: "ci", why: "ci-2 is being debugged" }]);
  expect(await viewerOf("ci-1").call("policies.paused", {})).toMatchObject([
    { why: expect.not.stringContaining("ci-2") },
  ]);
  expect(await viewerOf("shop-1").call("policies.paused", {})).toEqual([]);
  await expect(viewerOf("shop-1").call("policies.get", { name: "ci" })).rejects.toThrow("There is no policy ci");

  await product.call("policies.resume", { name: "ci", reason: "Done" });
  expect(await product.call("policies.paused", {})).toEqual([]);
  expect(await product.call("policies.get", { name: "ci" })).toMatchObject({ name: "ci", paused: null });
});
