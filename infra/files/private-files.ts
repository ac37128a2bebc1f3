// Keeps what Pawl stores from other accounts on the machine, and out of git.
import { appendFileSync, chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

export const DATA_FOLDER_NAME = ".pawl";

/**
 * Makes the folder if it is missing, readable by its owner alone and ignored by git as a whole.
 * The user may instead name a folder that holds files of their own. Git is then told to ignore only `patterns` in it.
 */
export function privateFolder(folder: string, patterns: readonly string[] = ["*"]): void {
  const made = mkdirSync(folder, { recursive: true, mode: 0o700 }) !== undefined;
  const wholly = made || basename(folder) === DATA_FOLDER_NAME;
  const path = join(folder, ".gitignore");
  const ignored = existsSync(path) ? readFileSync(path, "utf8").split(/\r?\n/) : [];
  if (ignored.includes("*")) return;
  const missing = wholly ? ["*"] : patterns.filter((pattern) => !ignored.includes(pattern));
  if (missing.length > 0) appendFileSync(path, `${ignored.at(-1) ? "\n" : ""}${missing.join("\n")}\n`);
}

/** Makes an SQLite file, if it is missing, and lets only its owner read it and the journal files beside it. */
export function privateDatabaseFile(path: string): void {
  // An existing file must not be opened here: closing it would drop the locks that SQLite holds on it in this process.
  if (!existsSync(path)) writeFileSync(path, "", { flag: "a", mode: 0o600 });
  for (const file of [path, `${path}-wal`, `${path}-shm`]) {
    const found = statSync(file, { throwIfNoEntry: false });
    if (found && found.uid === process.getuid?.() && found.mode & 0o007) chmodSync(file, 0o600);
  }
}
