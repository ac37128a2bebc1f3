// What the Kafka adapter is given, and the names that follow from it.
import type { ConnectionOptions } from "node:tls";
import type { SASLOptions } from "kafkajs";
import type { Logger } from "pino";
import { InputError } from "../../../schemas/errors.ts";
import type { Topic } from "../../../schemas/topics.ts";
import type { OpenStore } from "../../shell/store.ts";

export interface ClusterOptions {
  /** Each is `host:port`. One that answers is enough. */
  brokers: string[];
  /** Starts the name of every topic and group, so that many logs can share a cluster. */
  prefix: string;
  ssl?: boolean | ConnectionOptions;
  sasl?: SASLOptions;
  /** How many copies each topic has. The default is 3, or one on each broker of a smaller cluster. */
  replicas?: number | undefined;
  /** Topic settings that the cluster fixes, and that an operator vouches for whatever their value. */
  acceptSettings?: readonly string[] | undefined;
  logger: Logger;
}

export interface RegistryOptions {
  /** The URL of a schema registry with Confluent's API. */
  registry: string;
  registryAuth?: { username: string; password: string };
}

export interface KafkaLogOptions extends ClusterOptions, RegistryOptions {
  /** The Avro schema of each topic's body: a top-level record. */
  schemas: Record<Topic, object>;
  /** Where it notes its membership of each group, which the next process to start there takes over. */
  openStore?: OpenStore;
}

export interface BrokerAddress {
  host: string;
  port: number;
}

/** Beside the log's own topics, and under the same prefix. */
export const SNAPSHOTS_TOPIC = "snapshots";
export const DEAD_LETTERS_TOPIC = "dead-letters";
/** Starts the name of each of the publisher's topics. */
export const PUBLISHED_TOPICS = "out.";

export function topicName(prefix: string, topic: string): string {
  return `${prefix}.${topic}`;
}

export function groupName(prefix: string, role: string): string {
  return `${prefix}.${role}`;
}

export function checkPrefix(prefix: string): void {
  if (/^[\w.-]{1,200}$/.test(prefix)) return;
  throw new InputError(`The topic prefix "${prefix}" must be 1 to 200 letters, digits, dots, dashes or underscores.`);
}

export function checkPasswordIsProtected({ sasl, ssl }: ClusterOptions): void {
  if (ssl) return;
  if (sasl?.mechanism.toLowerCase() === "oauthbearer")
    throw new InputError("SASL oauthbearer sends the token as it is, so it needs TLS. Add --tls (`ssl` in a program).");
  if (sasl?.mechanism.toLowerCase() !== "plain") return;
  throw new InputError(
    "SASL plain sends the password as it is, so it needs TLS. Add --tls (`ssl` in a program), or use scram-sha-512.",
  );
}

export function parseBrokers(brokers: string[]): BrokerAddress[] {
  if (brokers.length === 0) throw new InputError("Give at least one Kafka broker, as host:port.");
  return brokers.map((broker, index) => {
    const [, name, ipv6, port] = /^(?:([\w.-]+)|\[([\da-f:]+)\]):(\d+)$/i.exec(broker.trim()) ?? [];
    const host = name ?? ipv6;
    if (host && Number(port) >= 1 && Number(port) <= 65_535) return { host, port: Number(port) };
    const shown = broker.includes("@") ? `number ${index + 1}` : `"${broker}"`;
    throw new InputError(`Kafka broker ${shown} must be written as host:port.`);
  });
}

export function formatAddress({ host, port }: BrokerAddress): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}
