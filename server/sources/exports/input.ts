import { createReadStream } from "node:fs";
import { lstat, opendir, stat } from "node:fs/promises";
import { basename, join, resolve, sep } from "node:path";
import { fileFault } from "@/server/config/files";

export type Chunks = AsyncIterable<Uint8Array>;

/** A file on disk, an upload or pasted text. It may be an archive. */
export interface FileInput {
  name: string;
  /** In bytes, where that is known ahead. */
  size?: number;
  savedAt?: number;
  open(): Chunks;
}

/** What a folder or an archive holds. Its name is a path with slashes, which is shown and matched but never opened. */
export type Entry = (FileInput & { type: "file" }) | { type: "folder" | "hidden" | "link"; name: string };

export interface FolderInput {
  name: string;
  entries(): AsyncIterable<Entry>;
}

export type ExportInput = FileInput | FolderInput;

/** Such as `.git`, and the `._` twin that macOS gives a file. */
export function isHidden(path: string): boolean {
  return /(^|\/)\.(?!\.?(\/|$))/.test(path);
}

const contentOf = (path: string) => (): Chunks => createReadStream(path, { highWaterMark: 2 ** 20 });

async function* entriesOf(folder: string, folderName: string): AsyncGenerator<Entry> {
  try {
    for await (const found of await opendir(folder)) {
      const [path, name] = [join(folder, found.name), `${folderName}/${found.name}`];
      if (isHidden(found.name)) yield { type: "hidden", name };
      else if (found.isDirectory()) {
        yield { type: "folder", name };
        yield* entriesOf(path, name);
      } else if (found.isFile()) {
        const { size, mtimeMs } = await lstat(path);
        yield { type: "file", name, size, savedAt: Math.floor(mtimeMs), open: contentOf(path) };
      } else yield { type: "link", name };
    }
  } catch (error) {
    throw fileFault(folder, error);
  }
}

/** A file or a folder. `-` is standard input. */
export async function fileInput(path: string): Promise<ExportInput> {
  if (path === "-") return { name: "standard input", open: () => process.stdin };
  const stats = await stat(path).catch((error: unknown) => Promise.reject(fileFault(path, error)));
  if (stats.isDirectory()) {
    // A bundle is known by the names of its folders, which "." would hide.
    const given = path.replaceAll(sep, "/").replace(/\/+$/, "");
    const name = /(^|\/)\.\.?$/.test(given) ? basename(resolve(path)) : given;
    return { name, entries: () => entriesOf(path, name) };
  }
  const known = stats.isFile() && { size: stats.size, savedAt: Math.floor(stats.mtimeMs) };
  return { name: path, ...known, open: contentOf(path) };
}
