import { createTarPacker } from "modern-tar";
import { formatBytes, formatNumber } from "@/server/model/words";
import { EXPORT_LIMITS } from "@/server/model/source";

/** The name of the folder that the browser took these files from. */
export function folderNameOf([first]: readonly File[]): string {
  return first?.webkitRelativePath.split("/")[0] ?? "";
}

/** A folder goes up as a tar, since its layout tells what its files are. */
export async function packFolder(files: readonly File[]): Promise<File> {
  const name = folderNameOf(files);
  const { bytes, files: most } = EXPORT_LIMITS;
  if (files.length > most || files.reduce((sum, { size }) => sum + size, 0) > bytes)
    throw new Error(
      `${name} is over the limit of ${formatBytes(bytes)} or ${formatNumber(most)} files. Leave out its logs.`,
    );
  const { readable, controller } = createTarPacker();
  const write = async (): Promise<void> => {
    for (const file of files) {
      const path = file.webkitRelativePath.slice(name.length + 1);
      await file.stream().pipeTo(controller.add({ name: path, size: file.size, mtime: new Date(file.lastModified) }));
    }
    controller.finalize();
  };
  const [archive] = await Promise.all([new Response(readable).blob(), write()]);
  return new File([archive], name);
}
