import { expect, test } from "vitest";
import { manifest } from "@/lab/manifests";
import { autoscalerOf, runningDeployment, runningSet, shopWith } from "@/testing/workloads";
import { bound, withFields } from "@/testing/world";
import { blockersOf, ownerOf } from "@/testing/world-parts";

const FLUX = { "kustomize.toolkit.fluxcd.io/name": "shop", "kustomize.toolkit.fluxcd.io/namespace": "flux-system" };
const HELM = { "meta.helm.sh/release-name": "shop" };

function pauseWith(metadata: object, more: any[] = [], onClaim = metadata) {
  const [web, ...rest] = runningDeployment("web", ["data"]);
  const claim = withFields(bound("shop/data")[0], { metadata: onClaim });
  const pause = shopWith([withFields(web, { metadata }), rest, claim, more]).pause(["data"], { storageClass: "fast" });
  const byHand = [...pause.stop, ...pause.start].flatMap(({ act, command }) => (act?.type === "manual" ? command : []));
  return { ...pause, byHand, said: pause.warnings.join("\n") };
}

const application = (automated?: object) =>
  manifest("argoproj.io/v1alpha1", "Application", "argocd/shop", {
    spec: { syncPolicy: { automated } },
    status: {
      resources: [
        { kind: "Deployment", namespace: "shop", name: "web" },
        { kind: "PersistentVolumeClaim", namespace: "shop", name: "data" },
      ],
    },
  });

test("Flux is paused once, before the stop, and resumed last", () => {
  const { byHand, stop, start, said } = pauseWith({ labels: FLUX, annotations: HELM });
  expect(byHand).toEqual([
    "flux suspend kustomization --namespace=flux-system -- shop",
    "flux resume kustomization --namespace=flux-system -- shop",
  ]);
  expect([stop[0]!.act?.type, start.at(-1)!.act?.type]).toEqual(["manual", "manual"]);
  expect(said).toContain("set storageClassName: fast there");
  expect(said).not.toContain("Helm");
});

test.each([
  [{ selfHeal: true }, 2],
  [{ selfHeal: true, enabled: false }, 0],
  [{}, 0],
  [undefined, 0],
])("Argo CD is paused only if it heals itself: %o", (automated, steps) => {
  const { byHand, said } = pauseWith({}, [application(automated)]);
  expect(byHand).toHaveLength(steps);
  expect(said).toContain("Argo CD application shop has PVC shop/data in Git");
});

test("an Argo CD application that is out of sight may heal itself", () => {
  const annotations = { "argocd.argoproj.io/tracking-id": "shop:apps/Deployment:shop/web" };
  expect(pauseWith({ annotations }).byHand[0]).toBe("argocd app set shop --self-heal=false");
});

test("Helm acts only when it is asked to, so it gets warnings", () => {
  const { byHand, said } = pauseWith({ annotations: HELM });
  expect(byHand).toEqual([]);
  expect(said).toContain("Helm release shop may start Deployment shop/web again at its next upgrade");
});

test.each([
  [{ labels: FLUX, annotations: { "kustomize.toolkit.fluxcd.io/force": "Enabled" } }, []],
  [{ annotations: { "argocd.argoproj.io/sync-options": "Force=true,Replace=true" } }, [application()]],
  [{}, [withFields(application(), { spec: { syncPolicy: { syncOptions: ["Force=true"] } } })]],
])("a tool that would replace the moved claim blocks the move: %o", (metadata, more) => {
  expect(blockersOf(pauseWith({}, more, metadata))).toContain("would delete the moved PVC");
});

test("an autoscaler is paused only if it can wake a workload from zero", () => {
  const [web] = runningDeployment("web", ["data"]);
  const scaledObject = manifest("keda.sh/v1alpha1", "ScaledObject", "shop/web");
  const commandFor = (...args: object[]) => pauseWith({}, [autoscalerOf(web, ...args)]).byHand[0];
  expect(commandFor({ minReplicas: 1 })).toBeUndefined();
  expect(commandFor({ minReplicas: 0 })).toContain('"minReplicas":1');
  expect(commandFor({}, { ownerReferences: ownerOf(scaledObject) })).toContain("autoscaling.keda.sh/paused=true");
});

test("a set's template is changed in Git, and its claim is in nobody's record", () => {
  const [set, pod, claim, pv] = runningSet(1);
  const marked = [set, claim].map((object) => withFields(object, { metadata: { labels: FLUX } }));
  const said = shopWith([marked, pod, pv]).pause(["data-db-0"], { size: "9Gi" }).warnings.join("\n");
  expect(said).toContain("have Flux Kustomization flux-system/shop create it again, with storage: 9Gi in Git");
  expect(said).not.toContain("has PVC");
});
