// What differs between two loaded policies.
import type { Json } from "../schemas/values/json.ts";
import { isJsonObject } from "../schemas/values/json.ts";

/** `from` is undefined for what was added, and `to` for what was removed. */
export interface PolicyChange {
  path: string;
  from: Json | undefined;
  to: Json | undefined;
}

export function policyChanges(from: Json | undefined, to: Json | undefined, path: string[] = []): PolicyChange[] {
  if (JSON.stringify(from) === JSON.stringify(to)) return [];
  // A zone's table of offsets is long, and says nothing to a reader.
  const isZone = path.length === 2 && path[0] === "zones";
  if (isZone) return [{ path: path.join("."), from: from && "its offsets", to: to && "its offsets, as now known" }];
  const [before, after] = [membersOf(from), membersOf(to)];
  if (!before || !after) return [{ path: path.join("."), from, to }];
  const names = new Set([...before.keys(), ...after.keys()]);
  return [...names].flatMap((name) => policyChanges(before.get(name), after.get(name), [...path, name]));
}

/** An object's members. Rules, caps and facts are in lists, and are compared by their names. */
function membersOf(value: Json | undefined): Map<string, Json> | undefined {
  if (isJsonObject(value)) return new Map(Object.entries(value));
  if (!Array.isArray(value)) return undefined;
  const named = value.flatMap((item): [string, Json][] =>
    isJsonObject(item) && typeof item.name === "string" ? [[item.name, item]] : [],
  );
  return named.length === value.length ? new Map(named) : undefined;
}
