import type { VolumeSource } from "@/server/model/kubernetes/storage";

/** Where storage is, in terms that do not depend on the driver that mounts it. */
export interface Place {
  /** A device, or whatever has the folders. */
  host: string;
  /** Only a folder has one. */
  folders?: string[];
  /** Tells apart equal names: an Azure account, a Ceph file system. Empty where a name leaves it out. */
  scope?: string;
}

type Csi = NonNullable<VolumeSource["csi"]>;
type Attributes = Partial<Record<string, string>>;

export function foldersOf(...paths: (string | undefined)[]): string[] {
  const folders: string[] = [];
  for (const part of paths.join("/").split("/"))
    if (part === "..") folders.pop();
    else if (part && part !== ".") folders.push(part);
  return folders;
}

function nfsFolder(server = "", ...paths: (string | undefined)[]): Place {
  const name = server.toLowerCase().replace(/^\[|\]$|(\.cluster\.local)?\.?$/g, "");
  const efs = /(?:^|\.)(fs-[0-9a-f]+)\.efs\./.exec(name)?.[1];
  return { host: `nfs:${efs ?? name}`, folders: foldersOf(...paths) };
}

function azureShare(account: string, ...paths: (string | undefined)[]): Place {
  return { host: "azure-file", folders: foldersOf(paths.join("/").toLowerCase()), scope: account.toLowerCase() };
}

function smbFolder(...paths: (string | undefined)[]): Place {
  const [server = "", ...folders] = foldersOf(paths.join("/").toLowerCase().replaceAll("\\", "/"));
  const account = /^([^.]+)\.(?:privatelink\.)?file\.core\./.exec(server)?.[1];
  return account ? azureShare(account, ...folders) : { host: `smb:${server}`, folders };
}

/** Ceph's monitors and cluster ids are named differently from user to user, so they are left out. */
function cephFolder(path: string | undefined, fileSystem = ""): Place {
  return { host: "cephfs", folders: foldersOf(path), scope: fileSystem };
}

const rbdImage = (image: string, pool = "rbd"): Place => ({ host: `rbd:${pool}:${image}` });
const iscsiLun = (iqn: string, lun: string | number): Place => ({ host: `iscsi:${iqn}:${lun}` });

/** A delete takes the whole subvolume, of which only a folder is mounted. A view of a snapshot has its source's path. */
function subvolumePlaces({ subvolumename: name, subvolumepath: path, fsname }: Attributes): Place[] {
  if (!name) return path ? [cephFolder(path, fsname)] : [];
  const folders = foldersOf(path);
  if (!folders.includes(name)) return [cephFolder(`volumes/csi/${name}`, fsname)];
  return [folders.slice(0, folders.indexOf(name) + 1).join("/"), path].map((each) => cephFolder(each, fsname));
}

function cephPlaces({ volumeHandle }: Csi, attributes: Attributes): Place[] {
  const { rootpath, fsname, imagename, pool, staticvolume } = attributes;
  if (rootpath) return [cephFolder(rootpath, fsname), ...subvolumePlaces(attributes)];
  const images = [imagename, pool && /^(true|t|1)$/i.test(staticvolume ?? "") ? volumeHandle : undefined];
  return [...subvolumePlaces(attributes), ...images.flatMap((image) => (image ? rbdImage(image, pool) : []))];
}

/** These drivers say in the handle where the share is. */
function cloudShare({ driver, volumeHandle = "" }: Csi, attributes: Attributes): Place | null {
  if (driver === "file.csi.azure.com") {
    const [, account = "", share] = volumeHandle.split("#");
    const name = attributes.sharename ?? share;
    return name ? azureShare(attributes.storageaccount ?? account, name, attributes.foldername) : null;
  }
  if (driver !== "efs.csi.aws.com") return null;
  // With an access point, only AWS knows which folder the path starts from.
  const [fileSystem, path, accessPoint] = volumeHandle.replace(/^efs:/, "").split(":");
  return fileSystem && !accessPoint ? nfsFolder(fileSystem, path) : null;
}

/** A driver can be installed under any name, so the attributes decide. Drivers ignore the case of their keys. */
function csiPlaces(csi: Csi): Place[] {
  const attributes: Attributes = Object.fromEntries(
    Object.entries<string | number>(csi.volumeAttributes ?? {}).map(([key, value]) => [key.toLowerCase(), `${value}`]),
  );
  const { server, share, subdir, source, ip, volume, iqn, lun } = attributes;
  const inCloud = cloudShare(csi, attributes);
  if (inCloud) return [inCloud];
  if (server && share)
    return [(attributes.node_attach_driver === "smb" ? smbFolder : nfsFolder)(server, share, subdir)];
  if (source && /^[/\\]{2}/.test(source)) return [smbFolder(source, subdir)];
  if (ip && volume) return [nfsFolder(ip, volume)];
  if (iqn && lun) return [iscsiLun(iqn, lun)];
  return csi.driver.includes("ceph") || attributes.clusterid ? cephPlaces(csi, attributes) : [];
}

/** Only the driver knows which of its options name the storage, so all of them do. */
function flexName({ driver, options }: NonNullable<VolumeSource["flexVolume"]>): string {
  const pairs = Object.entries(options ?? {}).map((pair) => JSON.stringify(pair));
  return `flex:${driver}:${pairs.toSorted().join()}`;
}

function deviceName(volume: VolumeSource): string | null {
  const { fc, flexVolume, quobyte, scaleIO, storageos, flocker } = volume;
  if (fc) return `fc:${(fc.wwids ?? fc.targetWWNs ?? []).toSorted().join()}:${fc.lun}`;
  if (flexVolume) return flexName(flexVolume);
  if (quobyte) return `quobyte:${quobyte.volume}`;
  if (scaleIO) return `scaleio:${scaleIO.system}:${scaleIO.volumeName}`;
  if (storageos) return `storageos:${storageos.volumeName}`;
  if (flocker) return `flocker:${flocker.datasetUUID ?? flocker.datasetName}`;
  const { azureDisk, vsphereVolume, portworxVolume, photonPersistentDisk } = volume;
  const id = azureDisk?.diskURI ?? vsphereVolume?.volumePath ?? portworxVolume?.volumeID ?? photonPersistentDisk?.pdID;
  return id ? `other:${id}` : null;
}

function placesNamedBy(volume: VolumeSource): Place[] {
  const { csi, nfs, cephfs, glusterfs, azureFile, rbd, iscsi } = volume;
  if (csi) return csiPlaces(csi);
  if (nfs) return [nfsFolder(nfs.server, nfs.path)];
  if (cephfs) return [cephFolder(cephfs.path)];
  // Gluster's endpoints are named differently from user to user.
  if (glusterfs) return [{ host: "glusterfs", folders: foldersOf(glusterfs.path) }];
  // The secret says which account it is, but one account's key can be in many secrets.
  if (azureFile) return [azureShare("", azureFile.shareName)];
  if (rbd) return [rbdImage(rbd.image, rbd.pool)];
  if (iscsi) return [iscsiLun(iscsi.iqn, iscsi.lun)];
  const host = deviceName(volume);
  return host ? [{ host }] : [];
}

/** Everything else on a share asks again, and a path can be very long. */
const knownShares = new WeakMap<VolumeSource, readonly Place[]>();

/** The places that a PV or a pod's volume names, other than a cloud disk or a path on a node. */
export function placesOf(volume: VolumeSource): readonly Place[] {
  const places = knownShares.get(volume) ?? placesNamedBy(volume);
  if (places.some(({ folders }) => folders)) knownShares.set(volume, places);
  return places;
}

/** Unlike a device, a file share is made for many writers. */
export function isFileShare(volume: VolumeSource): boolean {
  return placesOf(volume).some(({ folders }) => folders);
}
