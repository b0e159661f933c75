import { execFile } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { claim, crd, eventually, manifest, namespace } from "@/lab";
import { CHART } from "@/e2e/support/chart";
import { labForFile } from "@/e2e/support/lab";
import { registry } from "@/server/registry";
import { startProduct } from "@/testing/product";
import { findTool } from "@/e2e/support/tools";
import { configSchemaOf } from "@/server/config/schema";

const lab = labForFile({ snapshots: true });
const TOKEN = { token: { existingSecret: "unberth-token" } };
const TEAM = {
  allowChanges: true,
  replicas: 2,
  database: { existingSecret: "database" },
  secrets: ["oidc", "messages"],
  impersonate: { userPrefix: "oidc:", groupPrefix: "oidc:" },
  ingress: { enabled: true, tlsSecret: "tls" },
  config: {
    publicUrl: "https://unberth.example.test",
    smtp: {
      host: "smtp.example.test",
      port: 2525,
      from: "unberth@example.test",
      username: "unberth",
      passwordFile: "/etc/unberth/secrets/messages/password",
    },
    owners: {
      label: "team",
      contacts: { shop: { webhookUrlFile: "/etc/unberth/secrets/messages/shop", email: "shop@example.test" } },
    },
    signIn: {
      issuer: "https://id.example.test",
      clientId: "unberth",
      sessionSecretFile: "/etc/unberth/secrets/oidc/session",
      roles: [{ group: "storage", role: "operator" }],
    },
  },
};
let program: string;

async function helm(args: string[], values: object, as?: { kubeconfig: string; namespace: string }) {
  const file = join(lab.dir, "values.json");
  await writeFile(file, JSON.stringify(values));
  const { kubeconfig } =
    as ?? (await lab.addUser("installer", { rules: [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }] }));
  return (
    await promisify(execFile)(program, [
      ...args,
      CHART,
      `--namespace=${as?.namespace ?? "ops"}`,
      `--values=${file}`,
      `--kubeconfig=${kubeconfig}`,
    ])
  ).stdout;
}
const install = (values: object) => helm(["upgrade", "--install", "unberth"], values);
const render = async (values: object) =>
  parseAllDocuments(await helm(["template", "unberth"], values))
    .map((document) => document.toJS())
    .filter(Boolean);

async function may(resourceAttributes: object, user = "system:serviceaccount:ops:unberth") {
  const spec = { user, resourceAttributes };
  return ((await lab.kube.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec })) as any)
    .status.allowed;
}

/** The product, with the credentials that the chart gives its pod. */
async function productAsServiceAccount(where = "ops", namespaces?: string[]) {
  const { status }: any = await lab.kube.request("POST", `/api/v1/namespaces/${where}/serviceaccounts/unberth/token`, {
    spec: {},
  });
  const product = await startProduct(lab, {
    config: { clusters: [{ id: lab.name, namespaces, kubeconfig: await lab.writeKubeconfig("pod", status.token) }] },
  });
  onTestFinished(() => product.stop());
  return product;
}

beforeAll(async () => {
  program = await findTool("helm", "kubernetes-helm");
  await lab.kube.apply(
    namespace("ops", { labels: { "pod-security.kubernetes.io/enforce": "restricted" } }),
    namespace("shop"),
    claim("shop/data", { storageClass: "retain" }),
  );
  await lab.untilBound("shop/data");
});

test("by default its pod meets the restricted standard, and its role reads everything and changes nothing", async () => {
  await install(TOKEN);
  const pod = await eventually("the pod to be admitted", async () =>
    (await lab.kube.list("Pod")).find(({ metadata }) => metadata.namespace === "ops"),
  );
  expect((pod.spec as any).containers[0]).toMatchObject({
    args: expect.arrayContaining(["--read-only"]),
    securityContext: { readOnlyRootFilesystem: true },
  });

  expect(await may({ verb: "watch", group: "longhorn.io", resource: "volumes" })).toBe(true);
  expect(await may({ verb: "get", resource: "secrets" })).toBe(false);

  const product = await productAsServiceAccount();
  expect(await product.all("/sources")).toMatchObject([{ state: "ready" }]);
  await expect(product.carryOut("delete-orphan", product.ref("PersistentVolumeClaim", "shop/data"))).rejects.toThrow(
    /delete.*persistentvolumeclaims/i,
  );
});

test("it reads what an operator installed later adds to view, and not the rest of view", async () => {
  const labels = { "rbac.authorization.k8s.io/aggregate-to-view": "true" };
  const rules = [{ apiGroups: ["later.example.test"], resources: ["things"], verbs: ["get", "list", "watch"] }];
  const mayList = () => may({ verb: "list", group: "later.example.test", resource: "things" });
  expect(await mayList()).toBe(false);
  await lab.kube.apply(
    crd("later.example.test/v1", "Thing"),
    manifest("rbac.authorization.k8s.io/v1", "ClusterRole", "things-view", { rules }, { labels }),
  );
  await eventually("the aggregated rule", mayList);
  for (const resource of ["secrets", "configmaps"]) expect(await may({ verb: "get", resource })).toBe(false);
  const roles = async (rbac: object) => (await render({ ...TOKEN, rbac })).filter((each) => each.aggregationRule);
  expect([await roles({ aggregateToView: false }), await roles({ aggregateToView: null })]).toMatchObject([[], [{}]]);
});

test("with allowChanges its role frees an orphan's disk", async () => {
  await install({ ...TOKEN, allowChanges: true });
  await eventually("the role", () => may({ verb: "delete", resource: "persistentvolumeclaims" }));
  const { handle } = await lab.untilBound("shop/data");
  const product = await productAsServiceAccount();
  await product.carryOut("delete-orphan", product.ref("PersistentVolumeClaim", "shop/data"));
  expect(lab.disks.has(handle)).toBe(false);
});

test("it may make pods, run commands in them and scale workloads only with the helpers' own switch", async () => {
  const rights = [
    { verb: "create", resource: "pods" },
    { verb: "get", resource: "pods", subresource: "exec" },
    { verb: "create", resource: "pods", subresource: "exec" },
    { verb: "patch", group: "apps", resource: "deployments" },
  ];
  const granted = () => Promise.all(rights.map((right) => may(right)));
  expect(await granted()).not.toContain(true);
  await install({ ...TOKEN, allowChanges: true, helpers: { enabled: true } });
  await eventually("the role", async () => !(await granted()).includes(false));
});

test("its config turns helpers off with the value to set, and keeps their other settings", async () => {
  const helpersWith = async (values: object) => {
    const objects = await render({ ...TOKEN, ...values });
    const text = objects.find(({ kind }) => kind === "ConfigMap").data["unberth.yaml"];
    return configSchemaOf(registry).parse(parse(text)).helpers;
  };
  const config = { helpers: { imagePullSecrets: ["mirror"] } };
  const off = { enabled: false, disabledReason: expect.stringContaining("helpers.enabled=true") };
  expect(await helpersWith({ config })).toMatchObject({ ...off, ...config.helpers });
  expect(await helpersWith({ helpers: null })).toMatchObject(off);
  const on = { allowChanges: true, helpers: { enabled: true } };
  expect(await helpersWith({ ...on, config })).toMatchObject({ enabled: true, ...config.helpers });
  await expect(helpersWith({ helpers: on.helpers })).rejects.toThrow("helpers.enabled needs allowChanges");
  await expect(helpersWith({ helpers: { deadline: "1h" } })).rejects.toThrow("Put it under config.helpers");
});

test("for a team it may impersonate the mapped groups only, and has no writes of its own", async () => {
  await install(TEAM);
  await eventually(
    "the old role to go",
    async () => !(await may({ verb: "delete", resource: "persistentvolumeclaims" })),
  );
  const asGroup = (name: string) => may({ verb: "impersonate", resource: "groups", name });
  await eventually("the new role", () => asGroup("oidc:storage"));
  expect(await asGroup("system:masters")).toBe(false);
  expect(await lab.kube.get("PersistentVolumeClaim", "ops/unberth")).toMatchObject({ status: { phase: "Bound" } });
});

test("the config that it writes is one that the product reads", async () => {
  const objects = await render({ ...TEAM, monitoring: { enabled: true, tokenSecret: "scrape" } });
  const config = configSchemaOf(registry).parse(
    parse(objects.find(({ kind }) => kind === "ConfigMap").data["unberth.yaml"]),
  );
  expect(config.clusters).toMatchObject([{ id: "in-cluster", inCluster: true, impersonate: TEAM.impersonate }]);
  expect(config).toMatchObject({ smtp: TEAM.config.smtp, owners: TEAM.config.owners });
  expect(
    objects.find(({ kind }) => kind === "Deployment").spec.template.spec.containers[0].volumeMounts,
  ).toContainEqual(expect.objectContaining({ mountPath: "/etc/unberth/secrets/messages" }));
  expect(objects.find(({ kind }) => kind === "PrometheusRule").spec.groups[0].rules.length).toBeGreaterThan(3);
});

test("the Grafana dashboard is off until asked for, and goes where the sidecar looks", async () => {
  const dashboardsWith = async (grafanaDashboard?: unknown) =>
    (await render({ ...TOKEN, grafanaDashboard })).filter(({ metadata }) => metadata.name.endsWith("-dashboard"));
  expect([await dashboardsWith(), await dashboardsWith(null)]).toEqual([[], []]);
  const [{ metadata, data }] = await dashboardsWith({ enabled: true });
  expect(metadata).toMatchObject({ namespace: "ops", labels: { grafana_dashboard: "1" } });
  expect(data).toEqual({ "ops-unberth-dashboard.json": await readFile(`${CHART}/dashboards/unberth.json`, "utf8") });
  const elsewhere = {
    enabled: true,
    namespace: "shop",
    label: "acme.io/board",
    labelValue: true,
    folder: "Ops: disks",
  };
  await install({ ...TOKEN, grafanaDashboard: elsewhere });
  expect((await lab.kube.get("ConfigMap", "shop/ops-unberth-dashboard"))?.metadata).toMatchObject({
    labels: { "acme.io/board": "true" },
    annotations: { grafana_folder: "Ops: disks" },
  });
  await expect(dashboardsWith(true)).rejects.toThrow("grafanaDashboard must be a map");
});

test("it reaches for the kubelets only when told to", async () => {
  const granted = async (values: object) => {
    const objects = await render({ ...TOKEN, ...values });
    const config = parse(objects.find(({ kind }) => kind === "ConfigMap").data["unberth.yaml"]);
    const [{ kubeletStats, prometheus }] = configSchemaOf(registry).parse(config).clusters;
    const rules = objects.flatMap((object) => object.rules ?? []);
    return [kubeletStats, rules.some(({ resources }) => resources.includes("nodes/proxy")), prometheus?.url];
  };
  const url = "http://prometheus.monitoring:9090";
  expect(await granted({ prometheus: { url } })).toEqual([false, false, url]);
  expect(await granted({ kubeletStats: true })).toEqual([true, true, undefined]);
  await expect(granted({ kubeletStats: true, namespaces: ["shop"] })).rejects.toThrow("kubeletStats needs a cluster");
});

test("it refuses to go without sign-in, or to share SQLite between replicas", async () => {
  await expect(render({})).rejects.toThrow("will not listen with no sign-in");
  await expect(render({ ...TOKEN, replicas: 2 })).rejects.toThrow("needs database.existingSecret");
});

test("the admin of two namespaces can install it for those, and it reads them with nothing amiss", async () => {
  const namespaces = ["team", "2024"];
  const { kubeconfig, username } = await lab.addUser("team-lead");
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "admin" };
  for (const name of namespaces) {
    const binding = { roleRef, subjects: [{ kind: "User", name: username }] };
    await lab.kube.apply(
      namespace(name),
      manifest("rbac.authorization.k8s.io/v1", "RoleBinding", `${name}/lead`, binding),
    );
    await eventually("the role", () => may({ verb: "create", resource: "secrets", namespace: name }, username));
  }
  await lab.kube.create(claim("2024/data"));
  const values = { ...TOKEN, namespaces: ["team", 2024], allowChanges: true, rbac: { bindView: true } };
  const installAsLead = (more: object) =>
    helm(["upgrade", "--install", "unberth"], { ...values, ...more }, { kubeconfig, namespace: "team" });
  await installAsLead({});
  await installAsLead({ rbac: { bindView: false }, helpers: { enabled: true } });

  const pod = "system:serviceaccount:team:unberth";
  await eventually(
    "the view role to go",
    async () => !(await may({ verb: "get", resource: "configmaps", namespace: "team" }, pod)),
  );
  const mayDelete = (where: string) =>
    may({ verb: "delete", resource: "persistentvolumeclaims", namespace: where }, pod);
  expect([await mayDelete("2024"), await mayDelete("shop")]).toEqual([true, false]);
  const mayExec = (where: string) => may({ verb: "get", resource: "pods", subresource: "exec", namespace: where }, pod);
  await eventually("the helpers' role", () => mayExec("2024"));
  expect(await mayExec("shop")).toBe(false);
  const { data } = (await lab.kube.get("ConfigMap", "team/unberth")) as any;
  const [cluster] = configSchemaOf(registry).parse(parse(data["unberth.yaml"])).clusters;
  const product = await productAsServiceAccount("team", cluster.namespaces);
  expect(await product.all("/sources")).toMatchObject([{ state: "ready", namespaces }]);
  expect(await product.all("/volumes")).toHaveLength(2);
});

test("with namespaces it adds the groups that are asked for, and refuses what cannot work", async () => {
  const scoped = { ...TOKEN, namespaces: ["shop"] };
  const objects = await render({ ...scoped, rbac: { namespacedGroups: ["snapshot.storage.k8s.io"] } });
  expect(objects.filter(({ metadata }) => !metadata.namespace)).toEqual([]);
  expect(objects.find(({ kind }) => kind === "Role").rules.at(-2)).toMatchObject({ resources: ["volumesnapshots"] });
  await expect(render({ ...TEAM, ...scoped })).rejects.toThrow("impersonate needs a cluster-wide right");
  await expect(render({ ...scoped, namespaces: ["a,b"] })).rejects.toThrow("cannot be the name of a namespace");
  await expect(render({ ...scoped, namespaces: "shop" })).rejects.toThrow("must be a list");
});
