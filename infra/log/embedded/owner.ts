// Whether any process runs on an embedded log, as a guest can tell without taking the owner's lock.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isBusy, openDatabase } from "../../files/sqlite.ts";

/** A read needs a shared lock, which the owner's excludes and another guest's does not. */
export function hasOwner(directory: string): boolean {
  const path = join(directory, "owner.lock");
  if (!existsSync(path)) return false;
  const lock = openDatabase(path, { readOnly: true });
  try {
    lock.exec("PRAGMA schema_version");
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    throw error;
  } finally {
    lock.close();
  }
}
