// Produce and Fetch for one partition, with the record batches left as bytes. Every broker since Kafka 2.1 has these versions.
import Decoder from "kafkajs/src/protocol/decoder.js";
import Encoder from "kafkajs/src/protocol/encoder.js";
import errors from "kafkajs/src/protocol/error.js";

/** A request, and how to read its answer, in the form that kafkajs's connections take. */
export interface Exchange<Answer> {
  request: { apiKey: number; apiVersion: number; apiName: string; encode(): Encoder };
  response: { decode(bytes: Buffer): Decoded<Answer>; parse(decoded: Decoded<Answer>): Answer };
}

interface Decoded<Answer> {
  errorCode: number;
  answer: Answer;
  /** How long the broker asks its client to hold back, for a quota. The connection sees to that. */
  clientSideThrottleTime: number;
}

interface Address {
  topic: string;
  partition: number;
}

const NO_RECORDS = Buffer.alloc(0);

/** The answer is the offset of the batch's first record. */
export function produceBatch(address: Address, batch: Buffer, acks: number, timeoutMs: number): Exchange<number> {
  function encode(): Encoder {
    const noTransaction = null;
    const request = new Encoder(batch.length + 512).writeString(noTransaction).writeInt16(acks).writeInt32(timeoutMs);
    return writeAddress(request, address).writeBytes(batch);
  }
  function decode(bytes: Buffer): Decoded<number> {
    const answer = skipAddress(new Decoder(bytes));
    const [errorCode, offset] = [answer.readInt16(), Number(answer.readInt64())];
    return { errorCode, answer: offset, clientSideThrottleTime: bytes.readInt32BE(bytes.length - 4) };
  }
  return { request: { apiKey: 0, apiVersion: 7, apiName: "Produce", encode }, response: { decode, parse } };
}

/** The answer is the batches from the one that holds offset `from` on, committed or not. */
export function fetchBatches(address: Address, from: number, waitMs: number, maxBytes: number): Exchange<Buffer> {
  function encode(): Encoder {
    const request = new Encoder()
      .writeInt32(-1) // no replica
      .writeInt32(waitMs)
      .writeInt32(1) // the fewest bytes worth an answer
      .writeInt32(maxBytes)
      .writeInt8(0) // read uncommitted
      .writeInt32(0) // no session
      .writeInt32(-1); // nor its epoch
    return writeAddress(request, address)
      .writeInt32(-1) // any leader's epoch
      .writeInt64(from)
      .writeInt64(-1) // only a replica has a log start
      .writeInt32(maxBytes)
      .writeInt32(0); // no topics to forget
  }
  function decode(bytes: Buffer): Decoded<Buffer> {
    const answer = new Decoder(bytes);
    const [clientSideThrottleTime, requestError] = [answer.readInt32(), answer.readInt16()];
    answer.forward(4); // the session
    // A client that is over its quota gets an answer with no topics.
    const hasTopic = bytes.readInt32BE(10) > 0;
    if (requestError !== 0 || !hasTopic) return { errorCode: requestError, answer: NO_RECORDS, clientSideThrottleTime };
    const errorCode = skipAddress(answer).readInt16();
    answer.forward(3 * 8); // the high watermark, the last stable offset and the log's start
    answer.forward(16 * Math.max(0, answer.readInt32())); // aborted transactions
    return { errorCode, answer: answer.readBytes() ?? NO_RECORDS, clientSideThrottleTime };
  }
  return { request: { apiKey: 1, apiVersion: 10, apiName: "Fetch", encode }, response: { decode, parse } };
}

/** A list of one topic, with a list of one partition. */
function writeAddress(request: Encoder, { topic, partition }: Address): Encoder {
  return request.writeInt32(1).writeString(topic).writeInt32(1).writeInt32(partition);
}

function skipAddress(answer: Decoder): Decoder {
  answer.forward(4);
  answer.readString();
  answer.forward(8);
  return answer;
}

function parse<Answer>({ errorCode, answer }: Decoded<Answer>): Answer {
  if (errorCode !== 0) throw errors.createErrorFromCode(errorCode);
  return answer;
}
