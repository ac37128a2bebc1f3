// The owner's lock on a folder. It is a transaction on an empty SQLite file, because SQLite takes the operating
// system's file lock on every platform, and the system frees that lock however the process ends.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LogError } from "../../../schemas/errors.ts";
import { type Database, isBusy, openDatabase } from "../../files/sqlite.ts";

/** Long enough for an owner that is shutting down, as in a restart. */
const PATIENCE_MS = 2_000;
const RETRY_MS = 50;

export interface OwnerLock {
  release(): void;
}

export async function takeOwnerLock(directory: string): Promise<OwnerLock> {
  // The pid has a file of its own: closing any descriptor of a locked file drops the process's POSIX locks on it.
  const pidFile = join(directory, "owner.pid");
  const lock = openDatabase(join(directory, "owner.lock"));
  const deadline = performance.now() + PATIENCE_MS;
  try {
    while (!tryLock(lock)) {
      if (performance.now() > deadline) {
        throw new LogError(`Another process (${describeOwner(pidFile)}) is running on ${directory}. Stop it first.`, {
          code: "log_locked",
        });
      }
      await sleep(RETRY_MS);
    }
    writeFileSync(pidFile, `${process.pid}\n`);
  } catch (error) {
    lock.close();
    throw error;
  }
  return { release: () => lock.close() };
}

function tryLock(lock: Database): boolean {
  try {
    lock.exec("PRAGMA journal_mode = MEMORY");
    lock.exec("BEGIN EXCLUSIVE");
    return true;
  } catch (error) {
    if (isBusy(error)) return false;
    throw error;
  }
}

function describeOwner(pidFile: string): string {
  try {
    return `pid ${readFileSync(pidFile, "utf8").trim() || "unknown"}`;
  } catch {
    return "pid unknown";
  }
}
