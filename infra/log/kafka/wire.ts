// Confluent's wire format: a schema's id, and then a value in that schema.

const MAGIC = 0;
/** The magic byte, then the schema's id as a big-endian 32-bit integer. */
export const FRAME_BYTES = 5;

export function framed(body: Buffer, schemaId: number): Buffer {
  const value = Buffer.allocUnsafe(FRAME_BYTES + body.length);
  value.writeUInt8(MAGIC, 0);
  value.writeInt32BE(schemaId, 1);
  body.copy(value, FRAME_BYTES);
  return value;
}

/** Undefined unless the value is in Confluent's wire format. */
export function schemaIdIn(value: Buffer): number | undefined {
  return value.length >= FRAME_BYTES && value[0] === MAGIC ? value.readInt32BE(1) : undefined;
}
