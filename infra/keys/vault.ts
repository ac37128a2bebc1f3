// Where private keys are kept: one PEM file for each principal. They never reach the log.
import { createPrivateKey, type KeyObject, randomUUID } from "node:crypto";
import { existsSync, linkSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "../../schemas/errors.ts";
import { privateFolder } from "../files/private-files.ts";

export interface Vault {
  readonly location: string;
  get(name: string): KeyObject | undefined;
  /** Stores the key unless there is one by that name, and returns whichever is kept. */
  add(name: string, key: KeyObject): KeyObject;
  replace(name: string, key: KeyObject): void;
}

export function folderVault(folder: string): Vault {
  const pathOf = (name: string) => join(folder, `${encodeURIComponent(name)}.pem`);

  function get(name: string): KeyObject | undefined {
    if (!existsSync(pathOf(name))) return undefined;
    try {
      return createPrivateKey(readFileSync(pathOf(name)));
    } catch (error) {
      throw new InputError(`${pathOf(name)}: cannot be read as a private key: ${messageOf(error)}`);
    }
  }

  /** A key is whole and on disk before it gets its name, since the log is about to trust it. */
  function draft(key: KeyObject): string {
    const path = join(folder, `.${randomUUID()}`);
    try {
      privateFolder(folder, ["*.pem"]);
      writeFileSync(path, key.export({ type: "pkcs8", format: "pem" }), { mode: 0o600, flush: true });
    } catch (error) {
      throw new InputError(`${folder}: a key cannot be written there: ${messageOf(error)}`);
    }
    return path;
  }

  return {
    location: folder,
    get,
    add(name, key) {
      const path = draft(key);
      try {
        linkSync(path, pathOf(name));
        return key;
      } catch (error) {
        const winner = get(name);
        if (!winner) throw error;
        return winner;
      } finally {
        rmSync(path);
      }
    },
    replace: (name, key) => renameSync(draft(key), pathOf(name)),
  };
}

export function memoryVault(): Vault {
  const keys = new Map<string, KeyObject>();
  return {
    location: "memory",
    get: (name) => keys.get(name),
    add(name, key) {
      if (!keys.has(name)) keys.set(name, key);
      return keys.get(name) ?? key;
    },
    replace: (name, key) => void keys.set(name, key),
  };
}
