// A user's value may have the key that marks a reference to an artifact. Before the value is stored, whatever could be
// mistaken for a reference under that key is wrapped as `{ "$pawl": { "literal": … } }`. The key's siblings stay where
// they are, so rules and plans can still read them.
import { isJsonObject, type Json } from "../../schemas/values/json.ts";
import { ARTIFACT } from "../../schemas/values/template.ts";

export function escapeReferences(value: Json): Json {
  return mapMembers(value, (member, key) => {
    const escaped = escapeReferences(member);
    const isAmbiguous = key === ARTIFACT && (Array.isArray(member) || literalOf(member) !== undefined);
    return isAmbiguous ? { [ARTIFACT]: { literal: escaped } } : escaped;
  });
}

export function unescapeReferences(value: Json): Json {
  const wrapped = isJsonObject(value) ? literalOf(value[ARTIFACT]) : undefined;
  return mapMembers(wrapped ?? value, unescapeReferences);
}

function literalOf(value: Json | undefined): Json | undefined {
  return isJsonObject(value) ? value.literal : undefined;
}

function mapMembers(value: Json, change: (member: Json, key?: string) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => change(item));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, change(member, key)]));
}
