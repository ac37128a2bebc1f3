// The only code that touches the disk. Each path is checked here, whichever worker asks for it.
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { isAbsolute, relative, resolve, sep } from "node:path";

const MAX_FILE_BYTES = 2_000_000;

/** Its message is fit for a report. */
export class OffLimits extends Error {}

export class Folder {
  readonly #root: string;

  /** `root` must be a real path, with no symbolic link in it. */
  constructor(root: string) {
    this.#root = root;
  }

  /** The one name of whatever `path` leads to. */
  async locate(path: string): Promise<{ path: string; isFolder: boolean }> {
    const named = resolve(this.#root, path);
    // Checked twice: before the disk is asked at all, and once symbolic links have been followed.
    this.#inside(named);
    const real = await realpath(named).catch(() => Promise.reject(new OffLimits("it cannot be found")));
    const inside = this.#inside(real);
    const found = await stat(real);
    if (!found.isDirectory() && !found.isFile()) throw new OffLimits("it is not an ordinary file");
    if (found.isFile() && found.size > MAX_FILE_BYTES) throw new OffLimits("it is over 2 MB");
    return { path: inside, isFolder: found.isDirectory() };
  }

  async names(path: string): Promise<string[]> {
    const names = await readdir(resolve(this.#root, (await this.locate(path)).path));
    return names.filter((name) => !isPrivate(name)).sort();
  }

  /** None for a binary file. */
  async lines(path: string): Promise<string[]> {
    const bytes = await readFile(resolve(this.#root, (await this.locate(path)).path));
    const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
    const text = new TextDecoder(encoding).decode(bytes);
    return text.includes("\0") ? [] : text.split(/\r?\n/);
  }

  #inside(absolute: string): string {
    const path = relative(this.#root, absolute);
    const parts = path.split(sep);
    if (parts[0] === ".." || isAbsolute(path)) throw new OffLimits("it is outside the folder");
    if (parts.some(isPrivate)) throw new OffLimits("it is hidden");
    return parts.join("/");
  }
}

const isPrivate = (name: string) => name.startsWith(".") || name === "node_modules";
