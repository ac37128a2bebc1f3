// Whether any process runs on an embedded log, as a guest can tell without taking the owner's lock.
import { existsSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";

/** A read needs a shared lock, which the owner's excludes and another guest's does not. */
export function hasOwner(directory: string): boolean {
  const path = join(directory, "owner.lock");
  if (!existsSync(path)) return false;
  const lock = new Database(path, { readonly: true, timeout: 0 });
  try {
    lock.pragma("schema_version");
    return false;
  } catch (error) {
    if (error instanceof Database.SqliteError && error.code.startsWith("SQLITE_BUSY")) return true;
    throw error;
  } finally {
    lock.close();
  }
}
