// Three of avsc's types, replaced. They read and write the same bytes as its own.
import avro from "avsc";

/** avsc's place in the bytes, and its types' own methods, neither of which it exports. */
interface Tap {
  buf: Buffer;
  pos: number;
  readLong(): number;
  writeLong(value: number): void;
  skipLong(): void;
  isValid(): boolean;
}

interface Codec {
  _read(tap: Tap): unknown;
  _write(tap: Tap, value: unknown): void;
}

/** avsc trusts an array's count, and reads on past the end of its bytes, so five bytes of junk could fill the memory. */
class BoundedArray extends avro.types.ArrayType {
  /** Every item of ours takes at least a byte, so the work is bounded by the size of the record. */
  _read(tap: Tap): unknown[] {
    const itemsType = this.itemsType as unknown as Codec;
    const items = [];
    for (let count = tap.readLong(); count !== 0; count = tap.readLong()) {
      // A negative count is followed by the size of its block.
      if (count < 0) tap.skipLong();
      for (let left = Math.abs(count); left > 0; left--) {
        const start = tap.pos;
        items.push(itemsType._read(tap));
        // A string of negative length would move it back.
        if (!tap.isValid() || tap.pos <= start) throw new Error("an array is longer than its record");
      }
      if (!tap.isValid()) break;
    }
    return items;
  }
}

/**
 * A union of records that their `type` tells apart. avsc's own wants each wrapped in an object that names it. A member is
 * compiled when it is first met, since compiling every kind of event would take a tenth of a second at each start.
 */
class TaggedUnion extends avro.types.WrappedUnionType implements Codec {
  readonly #members: Codec[] = [];
  readonly #schemas: avro.Schema[];
  readonly #options: avro.ForSchemaOptions;
  /** Null has no name. */
  readonly #indexes: Map<string | undefined, number>;

  constructor(schemas: avro.Schema[], options: avro.ForSchemaOptions) {
    super(["null"], options);
    this.#schemas = schemas;
    this.#options = options;
    this.#indexes = new Map(schemas.map((schema, index) => [schema === "null" ? undefined : nameOf(schema), index]));
  }

  _read(tap: Tap): unknown {
    const member = this.#member(tap.readLong());
    if (!member) throw new Error("an event is of no known type");
    return member._read(tap);
  }

  _write(tap: Tap, value: { type: string } | null): void {
    const index = this.#indexes.get(value?.type) ?? -1;
    const member = this.#member(index);
    if (!member) throw new Error(`${value?.type} is no event of this topic`);
    tap.writeLong(index);
    member._write(tap, value);
  }

  #member(index: number): Codec | undefined {
    const schema = this.#schemas[index];
    if (schema) this.#members[index] ??= avro.Type.forSchema(schema, this.#options) as unknown as Codec;
    return this.#members[index];
  }
}

/** Of a named type, whether this defines it or refers to it. */
const nameOf = (schema: avro.Schema) => (typeof schema === "string" ? schema : (schema as { name?: string }).name);

/** The records and enums that a schema defines, by name. */
function definitionsIn(schema: unknown, found = new Map<string | undefined, avro.Schema>()) {
  if (typeof schema !== "object" || schema === null) return found;
  if ("fields" in schema || "symbols" in schema) found.set(nameOf(schema as avro.Schema), schema as avro.Schema);
  for (const part of Object.values(schema)) definitionsIn(part, found);
  return found;
}

/** avsc computes in floating point, which is exact only within this. */
const EXACT = 2 ** 52;

/** Every safe integer. avsc's own long refuses the largest, and flips the sign of those below -2^52. */
class SafeLong extends avro.types.LongType implements Codec {
  _read(tap: Tap): number {
    const start = tap.pos;
    const value = tap.readLong();
    if (Math.abs(value) < EXACT) return value;
    if (tap.pos - start > 8) throw new Error("a number is too large");
    const zigzag = tap.buf.subarray(start, tap.pos).reduceRight((sum, byte) => sum * 128n + BigInt(byte & 127), 0n);
    return safe(Number((zigzag >> 1n) ^ -(zigzag & 1n)));
  }

  _write(tap: Tap, value: number): void {
    if (Math.abs(safe(value)) < EXACT) return tap.writeLong(value);
    let zigzag = (BigInt(value) << 1n) ^ (BigInt(value) >> 63n);
    for (; zigzag > 127n; zigzag >>= 7n) tap.buf[tap.pos++] = Number(zigzag & 127n) | 128;
    tap.buf[tap.pos++] = Number(zigzag);
  }
}

function safe(value: number): number {
  if (Number.isSafeInteger(value)) return value;
  throw new Error(`${value} is not a safe integer`);
}

/** For a schema that is not Pawl's, whose unions are avsc's own. */
export function foreignTypeOptions(
  logicalTypes: avro.ForSchemaOptions["logicalTypes"],
): Partial<avro.ForSchemaOptions> {
  function typeHook(schema: avro.Schema, options: avro.ForSchemaOptions): avro.Type | undefined {
    const { type, logicalType = "" } = (typeof schema === "string" ? { type: schema } : schema) as Record<
      string,
      string
    >;
    if (Object.hasOwn(logicalTypes, logicalType)) return undefined;
    if (type === "long") return new SafeLong();
    return type === "array" ? new BoundedArray(schema, options) : undefined;
  }
  return { omitRecordMethods: true, logicalTypes, typeHook };
}

/** For one of Pawl's schemas, whose names are all in one namespace. */
export function avroType(schema: object): avro.Type {
  const definitions = definitionsIn(schema);
  const registry: Record<string, avro.Type> = { long: new SafeLong() };

  function typeHook(part: avro.Schema, options: avro.ForSchemaOptions): avro.Type | undefined {
    if (Array.isArray(part))
      return part.filter((member) => member !== "null").length > 1 ? new TaggedUnion(part, options) : undefined;
    if ((part as { type?: unknown }).type === "array") return new BoundedArray(part, options);
    const name = nameOf(part) ?? "";
    const definition = definitions.get(name);
    if (definition === undefined) return undefined;
    // A name may be met before the member of a union that defines it.
    return registry[name] ?? (part === name ? avro.Type.forSchema(definition, options) : undefined);
  }
  const unqualified = { ...schema, namespace: "" } as avro.Schema;
  return avro.Type.forSchema(unqualified, { omitRecordMethods: true, registry, typeHook });
}
