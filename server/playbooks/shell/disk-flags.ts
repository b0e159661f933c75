import type { DiskSettings } from "@/server/model/cloud";

/** The flag for each setting, in each cloud's own tool. */
type Flags = Readonly<Record<string, string>>;

export const AWS_VOLUME: Flags = {
  Iops: "iops",
  Throughput: "throughput",
  MultiAttachEnabled: "multi-attach-enabled",
  KmsKeyId: "kms-key-id",
  OutpostArn: "outpost-arn",
  TrimOnAttach: "trim-on-attach",
};

export const GCP_SNAPSHOT: Flags = { kmsKeyName: "kms-key", kmsKeyServiceAccount: "kms-key-service-account" };

/** `disks create` has no flag for the key's service account. */
export const GCP_DISK: Flags = {
  kmsKeyName: "kms-key",
  accessMode: "access-mode",
  enableConfidentialCompute: "confidential-compute",
  provisionedIops: "provisioned-iops",
  provisionedThroughput: "provisioned-throughput",
};

export const AZURE_SNAPSHOT: Flags = {
  diskEncryptionSetId: "disk-encryption-set",
  encryptionType: "encryption-type",
  networkAccessPolicy: "network-access-policy",
  publicNetworkAccess: "public-network-access",
  diskAccessId: "disk-access",
  edgeZone: "edge-zone",
};

export const AZURE_DISK: Flags = {
  ...AZURE_SNAPSHOT,
  dataAccessAuthMode: "data-access-auth-mode",
  maxShares: "max-shares",
  diskIOPSReadWrite: "disk-iops-read-write",
  diskMBpsReadWrite: "disk-mbps-read-write",
  diskIOPSReadOnly: "disk-iops-read-only",
  diskMBpsReadOnly: "disk-mbps-read-only",
  logicalSectorSize: "logical-sector-size",
  tier: "tier",
  burstingEnabled: "enable-bursting",
  performancePlus: "performance-plus",
  optimizedForFrequentAttach: "optimized-for-frequent-attach",
};

/** All three tools take a bare flag for true. */
export function settingFlags(names: Flags, settings: DiskSettings = {}): string[] {
  return Object.entries(names).flatMap(([setting, flag]) => {
    const value = settings[setting];
    if (!value) return [];
    return value === true ? `--${flag}` : `--${flag}=${value}`;
  });
}
