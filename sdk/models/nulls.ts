// A model in strict mode cannot leave a field out, so it writes null for an optional field that it does not want.
import type { JsonSchema } from "../../schemas/definitions/catalog.ts";
import type { SchemaNode } from "./provider-schemas.ts";

/** Leaves out each null that stands in an optional field. A null that the schema allows is a value, and is kept. */
export function withoutAbsentNulls(value: unknown, schema: JsonSchema): unknown {
  /** The schemas that a value may have to fit, with references followed and unions opened. */
  function alternatives(node: SchemaNode | undefined, seen: SchemaNode[] = []): SchemaNode[] {
    if (!node || seen.includes(node)) return [];
    const inner = node.$ref ? [resolve(node.$ref, schema)] : (node.anyOf ?? node.oneOf ?? node.allOf);
    if (!inner) return [node];
    return [...(node.properties ? [node] : []), ...inner.flatMap((each) => alternatives(each, [...seen, node]))];
  }

  function clean(current: unknown, nodes: SchemaNode[]): unknown {
    if (typeof current !== "object" || current === null || nodes.length === 0) return current;
    if (Array.isArray(current)) {
      const itemsAt = (index: number) => nodes.flatMap((node) => alternatives(node.prefixItems?.[index] ?? node.items));
      return current.map((item, index) => clean(item, itemsAt(index)));
    }
    const fields = Object.entries(current);
    const fitting = nodes.filter((node) => couldDescribe(node, new Map(fields)));
    const kept = fields.flatMap(([name, field]) => {
      const schemas = fitting.flatMap((node) => alternatives(schemaOfField(node, name)));
      const optional = fitting.some((node) => node.properties?.[name] && !node.required?.includes(name));
      if (field === null && optional && !schemas.some(allowsNull)) return [];
      return [[name, clean(field, schemas)]];
    });
    return Object.fromEntries(kept);
  }

  return clean(value, alternatives(schema as SchemaNode));
}

/** Tells the branches of a union apart by their required fields and their constants. */
function couldDescribe({ required = [], properties = {} }: SchemaNode, fields: Map<string, unknown>): boolean {
  return required.every((name) => {
    const constant = properties[name]?.const;
    return fields.has(name) && (constant === undefined || constant === fields.get(name));
  });
}

function schemaOfField({ properties = {}, additionalProperties }: SchemaNode, name: string): SchemaNode | undefined {
  if (Object.hasOwn(properties, name)) return properties[name];
  return typeof additionalProperties === "object" ? additionalProperties : undefined;
}

function allowsNull(node: SchemaNode): boolean {
  if (node.enum) return node.enum.includes(null);
  if ("const" in node) return node.const === null;
  return node.type === undefined || [node.type].flat().includes("null");
}

function resolve(reference: string, root: JsonSchema): SchemaNode | undefined {
  let node: unknown = root;
  for (const key of reference.split("/").slice(1))
    node = (node as SchemaNode | undefined)?.[key.replaceAll("~1", "/").replaceAll("~0", "~")];
  return node as SchemaNode | undefined;
}
