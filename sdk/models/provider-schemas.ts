// Rewrites a JSON Schema into the forms that providers accept for a tool's arguments and for a reply.
import type { JsonSchema } from "../../schemas/definitions/catalog.ts";

/** The keywords that are read here and in nulls.ts. */
export interface SchemaNode {
  type?: string | string[];
  properties?: Record<string, SchemaNode>;
  required?: string[];
  additionalProperties?: SchemaNode | boolean;
  items?: SchemaNode;
  prefixItems?: SchemaNode[];
  anyOf?: SchemaNode[];
  oneOf?: SchemaNode[];
  allOf?: SchemaNode[];
  enum?: unknown[];
  const?: unknown;
  format?: string;
  $ref?: string;
  $defs?: Record<string, SchemaNode>;
  [keyword: string]: unknown;
}

/** Providers take only an object at the root, so any other value goes under the key `value`. */
export function underValue(schema: JsonSchema): JsonSchema {
  const moved = (key: string, value: unknown) =>
    key === "$ref" && typeof value === "string"
      ? value.replace(/^#(?!\/(\$defs|definitions)\/)/, "#/$defs/Root")
      : value;
  const text = JSON.stringify(schema, moved);
  const { $defs, definitions, ...root } = JSON.parse(text) as SchemaNode;
  const refersToRoot = text !== JSON.stringify(schema);
  return {
    type: "object",
    properties: { value: root },
    required: ["value"],
    ...(($defs || refersToRoot) && { $defs: { ...$defs, ...(refersToRoot && { Root: root }) } }),
    ...(definitions !== undefined && { definitions }),
  } as JsonSchema;
}

/** What every strict mode understands. The prompt gives the model the other keywords, and zod enforces them. */
const KEPT_KEYWORDS = [
  "type",
  "description",
  "enum",
  "const",
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "multipleOf",
  "minItems",
  "maxItems",
];
const KEPT_FORMATS = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

/** The tightest of OpenAI's and Anthropic's limits on one schema. */
const MAX_DEPTH = 10;
const MAX_UNIONS = 16;
const MAX_ENUM_VALUES = 1_000;

/**
 * The schema as strict modes want it: every object is closed, every field is required, and an optional field may be
 * null. Undefined where they cannot express it, as with a record, a tuple or `z.unknown()`.
 */
export function strictSchema(schema: JsonSchema): JsonSchema | undefined {
  let expressible = true;
  let unions = 0;
  let enumValues = 0;

  function convert(node: SchemaNode, depth: number): SchemaNode {
    if (node.$ref) return { $ref: node.$ref };
    const strict: SchemaNode = Object.fromEntries(Object.entries(node).filter(([key]) => KEPT_KEYWORDS.includes(key)));
    const branches = node.anyOf ?? node.oneOf;
    const types = [node.type ?? []].flat();
    if (node.allOf || node.prefixItems || (!branches && types.length === 0)) expressible = false;
    if (branches || types.length > 1) unions++;
    enumValues += node.enum?.length ?? 0;

    if (node.format && KEPT_FORMATS.includes(node.format)) strict.format = node.format;
    if (branches) strict.anyOf = branches.map((branch) => convert(branch, depth));
    if (types.includes("array")) strict.items = convert(node.items ?? {}, depth + 1);
    if (types.includes("object")) Object.assign(strict, closedObject(node, depth + 1));
    return strict;
  }

  function closedObject({ properties, required = [], additionalProperties }: SchemaNode, depth: number): SchemaNode {
    if (!properties || additionalProperties || depth > MAX_DEPTH) expressible = false;
    const fields = Object.entries(properties ?? {}).map(([name, field]) => {
      const nullable = { anyOf: [field, { type: "null" }] };
      return [name, convert(required.includes(name) ? field : nullable, depth)] as const;
    });
    return {
      properties: Object.fromEntries(fields),
      required: fields.map(([name]) => name),
      additionalProperties: false,
    };
  }

  const root = schema as SchemaNode;
  const strict = convert(root, 0);
  if (root.$defs)
    strict.$defs = Object.fromEntries(Object.entries(root.$defs).map(([name, node]) => [name, convert(node, 0)]));
  return expressible && unions <= MAX_UNIONS && enumValues <= MAX_ENUM_VALUES ? (strict as JsonSchema) : undefined;
}
