// Stands in for the pure steps of reading a record. Every simulated process reads every record, and each would get the
// same answer, so the first one's is remembered.
import * as codec from "../../infra/stream/codec.ts";
import * as seals from "../../infra/stream/seal.ts";

export * from "../../infra/stream/codec.ts";
export * from "../../infra/stream/seal.ts";

const answers = new Map<Buffer, { question: unknown[]; answer: unknown }[]>();

/** Call between seeds. */
export function forgetReadings(): void {
  answers.clear();
}

/** The parts of a question are compared by identity. */
export function remembered<Answer>(bytes: Buffer, question: unknown[], compute: () => Answer): Answer {
  const known = answers.get(bytes) ?? [];
  const earlier = known.find((each) => each.question.every((part, index) => part === question[index]));
  if (earlier) return earlier.answer as Answer;
  const answer = compute();
  answers.set(bytes, [...known, { question, answer }]);
  return answer;
}

export const decode: typeof codec.decode = (topic, format, body) =>
  remembered(body, [decode, topic], () => codec.decode(topic, format, body));

export const decodeChecked: typeof codec.decodeChecked = (topic, format, body) =>
  remembered(body, [decodeChecked, topic], () => codec.decodeChecked(topic, format, body));

export const openSeal: typeof seals.openSeal = (address, record) =>
  remembered(record.body, [record.seal, address.logId, address.topic, address.partition], () =>
    seals.openSeal(address, record),
  );
