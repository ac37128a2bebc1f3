// Kafka logs for these tests, and a plain client to play the stranger and the administrator.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import kafkajs, { type Admin, type Message } from "kafkajs";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { type KafkaLogOptions, openKafkaLog } from "../../../infra/log/kafka/log.ts";
import type { Log } from "../../../infra/log/port.ts";
import { TOPICS, type Topic } from "../../../schemas/topics.ts";
import { freshPrefix, kafka } from "../../support/kafka.ts";

export function schemasWith(...fields: object[]): Record<Topic, object> {
  const schemaOf = (name: Topic) => ({ type: "record", name, fields: [{ name: "text", type: "string" }, ...fields] });
  return Object.fromEntries(TOPICS.map((topic) => [topic, schemaOf(topic)])) as Record<Topic, object>;
}

/** Options for a new log on the shared broker. */
export function freshOptions(overrides: Partial<KafkaLogOptions> = {}): KafkaLogOptions {
  if (!kafka) throw new Error("This test belongs inside describeKafka.");
  return { ...kafka, prefix: freshPrefix(), schemas: schemasWith(), logger: pino({ level: "silent" }), ...overrides };
}

/** The log is closed when the test ends. */
export async function open(options: KafkaLogOptions): Promise<Log> {
  const log = await openKafkaLog(options);
  onTestFinished(() => log.close());
  return log;
}

export async function created(options: KafkaLogOptions, partitions = 1): Promise<Log> {
  const log = await open(options);
  await log.create(partitions);
  return log;
}

export function plainClient({ brokers }: KafkaLogOptions) {
  return new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING, connectionTimeout: 10_000 });
}

export async function adminOf(options: KafkaLogOptions): Promise<Admin> {
  const admin = plainClient(options).admin({ retry: { retries: 10, initialRetryTime: 100 } });
  await admin.connect();
  onTestFinished(() => admin.disconnect());
  return admin;
}

/** Sends the messages as one compressed batch. */
export async function sendAsStranger(options: KafkaLogOptions, topic: Topic, messages: Message[]): Promise<void> {
  const producer = plainClient(options).producer({ createPartitioner: () => () => 0 });
  await producer.connect();
  await producer.send({ topic: `${options.prefix}.${topic}`, messages, compression: kafkajs.CompressionTypes.GZIP });
  await producer.disconnect();
}

export function serverDirectory(): { directory: string; remove(): void } {
  const directory = mkdtempSync(join(tmpdir(), "pawl-kafka-"));
  return { directory, remove: () => rmSync(directory, { recursive: true, force: true }) };
}
