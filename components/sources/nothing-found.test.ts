import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { expect, test } from "vitest";
import { ClustersContext } from "@/components/clusters/use-cluster";
import { Reads } from "@/components/data/server-reads";
import { NothingFound } from "./nothing-found";

function drawnForProd(prod: object): string {
  const value = [{ id: "prod", system: "kubernetes", state: "ready", outOfSight: [], ...prod }];
  const page = createElement(NothingFound, { title: "All clear" });
  const narrowed = createElement(ClustersContext, { value: { cluster: "prod" } as any }, page);
  return renderToString(createElement(Reads, { value: { get: () => ({ ok: true, value }) } as any }, narrowed));
}

test.each([
  ["whole", {}],
  ["in some namespaces", { scope: { summary: "Only shop is read." } }],
])("under a chosen cluster that is read %s, all is clear only in that cluster", (_, prod) => {
  expect(drawnForProd(prod)).toContain("All clear in prod");
});
