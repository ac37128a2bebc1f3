// avsc trusts an array's count, and reads on past the end of its bytes, so five bytes of junk could fill the memory.
import avro from "avsc";

/** avsc's place in the bytes, which it does not export. */
interface Tap {
  pos: number;
  readLong(): number;
  skipLong(): void;
  isValid(): boolean;
}

class BoundedArray extends avro.types.ArrayType {
  /** Every item of ours takes at least a byte, so the work is bounded by the size of the record. */
  _read(tap: Tap): unknown[] {
    const itemsType = this.itemsType as unknown as { _read(tap: Tap): unknown };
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

/** A `typeHook` for avsc. */
export function boundedArrays(schema: avro.Schema, options: avro.ForSchemaOptions): avro.Type | undefined {
  return (schema as { type?: unknown }).type === "array" ? new BoundedArray(schema, options) : undefined;
}
