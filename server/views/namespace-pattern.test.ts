import { expect, test } from "vitest";
import { namespacePattern } from "./namespace-pattern";

test.each([
  ["ci-1041", "ci-*"],
  ["ci-7", "ci-*"],
  ["preview-ab12f", "preview-*"],
  ["preview-abc123", "preview-*"],
  ["e2e-tests-x7k2p", "e2e-tests-*"],
  ["e2e-tests-wzqkt", "e2e-tests-*"],
  ["review-a8u3io", "review-*"],
  ["pr-482-fix-login", "pr-*"],
  ["pr482", "pr*"],
  ["shop-pr482-db", "shop-pr*"],
  ["job-3f9a7f52-2a47-4ce1-b5d6-6ce9c317480f", "job-*"],
])("%s is one of %s", (namespace, pattern) => expect(namespacePattern(namespace)).toBe(pattern));

test.each([
  "default",
  "kube-system",
  "kube-public",
  "team-a",
  "team-b",
  "prod-us1",
  "us-east-1-shop",
  "db-postgres15",
  "auth-oauth2",
  "infra-k8s",
  "web-facade",
  "1041",
  "1041-ci",
])("%s has no pattern but itself", (namespace) => expect(namespacePattern(namespace)).toBe(namespace));
