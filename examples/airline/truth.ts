// What a task's ground truth says about a database, and about each write of an episode.
import { Refused } from "pawl";
import type { Write } from "./dataset.ts";
import type { Database } from "./rows.ts";
import { Store } from "./store.ts";
import { TOOLS } from "./tools.ts";

/** Makes a write directly, with no council between. Returns whether the store accepted it. */
export function tryWrite(store: Store, write: Write): boolean {
  const tool = TOOLS.find(({ name }) => name === write.name);
  try {
    tool?.apply(store, write.arguments);
    return tool !== undefined;
  } catch (thrown) {
    if (thrown instanceof Refused) return false;
    throw thrown;
  }
}

export function storeAfter(database: Database, writes: Write[]): Store {
  const store = new Store(database);
  for (const write of writes) tryWrite(store, write);
  return store;
}

/** Whether each write is in the ground truth. One write of the ground truth vouches for one write only. */
export function inGroundTruth(writes: Write[], groundTruth: Write[]): boolean[] {
  const unmatched = groundTruth.map(fingerprint);
  return writes.map((write) => {
    const index = unmatched.indexOf(fingerprint(write));
    if (index >= 0) unmatched.splice(index, 1);
    return index >= 0;
  });
}

/** Ignores the order of keys and items, and all that is said of a flight beyond its number and date. */
function fingerprint(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(fingerprint).sort().join()}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const matters = (key: string) => !("flight_number" in value) || key === "flight_number" || key === "date";
  const members = Object.entries(value).filter(([key]) => matters(key));
  return `{${members
    .map(([key, member]) => `${key}:${fingerprint(member)}`)
    .sort()
    .join()}}`;
}
