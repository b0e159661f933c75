import type { Json } from "./json";

/**
 * Each playbook's id, with the names of its options beside `safetyCopy`, which all take. A provider or an extension
 * adds its own by `declare module`. A test holds this to the playbooks that are registered.
 */
export interface PlaybookOptions {
  "delete-orphan": "keepDisk" | "deleteSnapshots" | "overrule" | "overruleReason";
  "unblock-delete": "keepDisk" | "removeFinalizers" | "overrule" | "overruleReason" | "deleteVolume" | "waitSeconds";
  keep: "reason";
  "settle-kind": "resources" | "note";
  "settle-manager": "manager" | "answer" | "scope" | "note";
  "reclaim-node": "giveUp" | "healthMinutes" | "settleSeconds" | "queue" | "inPlace" | "leave" | "confirmRebuilds";
  "rebuild-replica": "giveUp" | "healthMinutes" | "settleSeconds" | "startEmpty";
  "delete-stranded-pod": never;
  "release-attachment": "keepDisk" | "removeFinalizers";
  "fence-node": never;
  "return-node": "uncordon";
  "rebind-volume": "claim";
  "recreate-pv": "name";
  "dismiss-deleted-pv": "note" | "wholeClass";
  "rescue-volume": "replace" | "removeFinalizers";
  "set-reclaim-policy": "policy" | "namespace" | "except";
  "swap-default-class": "policy" | "name";
  "inspect-volume": "seconds";
  "expand-volume": "size";
  "recover-expansion": "size";
  "move-back": "together";
  "finish-move": "onto";
  "move-volume": "storageClass" | "size" | "zone" | "node" | "awayFrom" | "claims" | "measureFirst" | "twoPods";
  "start-workload": never;
  "detach-disk": never;
  "settle-owner": "owner" | "name" | "note" | "scope";
  "sweep-cluster": "cluster" | "leave" | "deleteSnapshots";
  "teardown-cluster": "keep" | "giveUp";
  quarantine: "overrule" | "overruleReason" | "days" | "purge";
  "restore-volume": "claimName";
  "restore-copy": "claimName" | "diskOnly" | "zone" | "resourceGroup" | "defaultSettings" | "newDisk";
  "delete-copy": never;
  "remove-leftovers": never;
  batch: "items";
}

/** An id from a request or a stored plan is a plain string until it is looked up. */
export type PlaybookId = keyof PlaybookOptions;

export type OptionsOf<Id extends PlaybookId> = { [Name in PlaybookOptions[Id] | "safetyCopy"]?: Json };

/** A playbook that exists, with no option that it does not take. Their values are checked when it is planned. */
export type PlaybookCall = { [Id in PlaybookId]: { playbook: Id; options?: OptionsOf<Id> } }[PlaybookId];
