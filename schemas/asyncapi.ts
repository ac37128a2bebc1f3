// The topics as an AsyncAPI 3 document, for consumers in other languages. Payloads refer to the Avro files.
import { FORMAT_VERSION } from "./batches.ts";
import { isJournal, partitionsOf, TOPICS, type Topic, WRITERS } from "./topics.ts";

const HOLDS: Record<Topic, string> = {
  missions: "Missions, their tasks, and the grants of attempts.",
  verdicts: "What the council decided of each proposal, and why.",
  effects: "Each effect's intent, doubts and outcome.",
  findings: "What the ledger noticed, such as records that were set aside.",
  commands: "What people and programs ask for.",
  proposals: "What workers announce, record and propose.",
  votes: "Verifiers' votes, and the facts that they fetched.",
  keys: "The genesis record, and the certificate of each key.",
  artifacts: "Large values, in chunks named by their hash.",
};

const DESCRIPTION =
  "A Kafka record is one signed batch of events. A batch can be repeated, or come from a writer that has been replaced " +
  "or has no authority, and only its seal shows that. docs/guides/consumers.md says which records count.";

/** The content of schemas/asyncapi.json. */
export function asyncApiDocument(): string {
  const each = (describe: (topic: Topic) => object) =>
    Object.fromEntries(TOPICS.map((topic) => [topic, describe(topic)]));
  const document = {
    asyncapi: "3.0.0",
    info: { title: "Pawl's log", version: String(FORMAT_VERSION), description: DESCRIPTION },
    servers: { kafka: { host: "{broker}", protocol: "kafka", variables: { broker: { default: "localhost:9092" } } } },
    channels: each(channelOf),
    operations: each((topic) => ({ action: "send", channel: { $ref: `#/channels/${topic}` } })),
  };
  return `${JSON.stringify(document, null, 2)}\n`;
}

function channelOf(topic: Topic) {
  const kind = isJournal(topic) ? "A hash-chained journal with one writer for each partition" : "An inbox";
  const partitioning = partitionsOf(topic, 2) === 1 ? "It has one partition." : "It is partitioned by scope.";
  return {
    address: `{prefix}.${topic}`,
    parameters: { prefix: { default: "pawl" } },
    summary: HOLDS[topic],
    description: `${kind}, written with keys of these kinds: ${WRITERS[topic].join(", ")}. ${partitioning}`,
    messages: { batch: messageOf(topic) },
  };
}

function messageOf(topic: Topic) {
  const seal = { type: "string", format: "binary", description: "The writer, its place in the chain, its signature." };
  return {
    contentType: "application/octet-stream",
    headers: { type: "object", required: ["pawl-seal"], properties: { "pawl-seal": seal } },
    payload: {
      schemaFormat: "application/vnd.apache.avro+json;version=1.9.0",
      schema: { $ref: `./avro/v${FORMAT_VERSION}/${topic}.avsc` },
    },
    bindings: { kafka: { schemaIdLocation: "payload", schemaIdPayloadEncoding: "confluent", bindingVersion: "0.5.0" } },
  };
}
