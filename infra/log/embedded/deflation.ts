// Events repeat their ids and inputs, so a batch of many shrinks to a fraction. Seals cover the bytes before deflation.
import { constants, deflateRawSync, inflateRawSync } from "node:zlib";
import { MAX_RECORD_BYTES } from "../port.ts";

/** A smaller body would save too little to pay for setting zlib up. */
const WORTH_DEFLATING_BYTES = 2_048;

export interface StoredBody {
  body: Buffer;
  deflated: 0 | 1;
}

export function toStored(body: Buffer): StoredBody {
  const small = body.length < WORTH_DEFLATING_BYTES ? body : deflateRawSync(body, { level: constants.Z_BEST_SPEED });
  return small.length < body.length ? { body: small, deflated: 1 } : { body, deflated: 0 };
}

/** Damaged bytes come back as they are. They do not match their seal, so a reader names the record. */
export function fromStored({ body, deflated }: StoredBody): Buffer {
  try {
    return deflated ? inflateRawSync(body, { maxOutputLength: MAX_RECORD_BYTES }) : body;
  } catch {
    return body;
  }
}
