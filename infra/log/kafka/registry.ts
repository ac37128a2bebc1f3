// Finds the registry's id for each topic's schema, and registers the schema if it is new.
import { COMPATIBILITY, SchemaRegistry, SchemaType } from "@kafkajs/confluent-schema-registry";
import { InputError, LogError, messageOf } from "../../../schemas/errors.ts";
import type { Topic } from "../../../schemas/topics.ts";
import { type KafkaLogOptions, topicName } from "./options.ts";
import { pause } from "./retry.ts";

const HTTP_TIMEOUT_MS = 5_000;
const PATIENCE_MS = 10_000;
const PAUSES_MS = [50, 100, 200, 400, 800];

export class SchemaIds {
  readonly #options: KafkaLogOptions;
  readonly #closed: AbortSignal;
  readonly #ids = new Map<Topic, Promise<number>>();
  #registry: { client: SchemaRegistry; host: string } | undefined;

  constructor(options: KafkaLogOptions, closed: AbortSignal) {
    this.#options = options;
    this.#closed = closed;
  }

  /** Asks the registry until it has answered once, and never after that. */
  of(topic: Topic): Promise<number> {
    let id = this.#ids.get(topic);
    if (!id) {
      id = this.#resolve(topic);
      this.#ids.set(topic, id);
      id.catch(() => this.#ids.delete(topic));
    }
    return id;
  }

  async #resolve(topic: Topic): Promise<number> {
    // Made on first use, so that a reader needs no registry, nor even its address.
    this.#registry ??= openRegistry(this.#options);
    const { client, host } = this.#registry;
    const subject = `${topicName(this.#options.prefix, topic)}-value`;
    const deadline = performance.now() + PATIENCE_MS;
    for (let attempt = 0; ; attempt++) {
      try {
        return await lookUpOrRegister(client, subject, this.#options.schemas[topic]);
      } catch (error) {
        // Every failure is tried again: processes that register at the same moment see all kinds of them.
        const pauseMs = PAUSES_MS[attempt];
        if (pauseMs === undefined || performance.now() > deadline || this.#closed.aborted) {
          throw new LogError(`Cannot get an id for ${subject} from the schema registry at ${host}: ${reasonOf(error)}`);
        }
        await pause(pauseMs * (0.5 + Math.random()), this.#closed);
      }
    }
  }
}

async function lookUpOrRegister(client: SchemaRegistry, subject: string, avro: object): Promise<number> {
  const schema = { type: SchemaType.AVRO, schema: JSON.stringify(avro) } as const;
  let id: unknown;
  try {
    id = await client.getRegistryIdBySchema(subject, schema);
  } catch (error) {
    const notFound = error instanceof Error && error.name === "ConfluentSchemaRegistryError";
    if (!notFound) throw error;
    ({ id } = await client.register(schema, { subject, compatibility: COMPATIBILITY.BACKWARD_TRANSITIVE }));
  }
  if (typeof id !== "number") throw new Error("its answer holds no schema id");
  return id;
}

function openRegistry({ registry, registryAuth }: KafkaLogOptions): { client: SchemaRegistry; host: string } {
  const url = URL.canParse(registry) ? new URL(registry) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new InputError("The schema registry's address must be a URL that starts with http:// or https://.");
  }
  // A password in the URL moves to a header, which keeps it out of every message.
  const host = url.origin + url.pathname.replace(/\/+$/, "");
  const inUrl = { username: decodeURIComponent(url.username), password: decodeURIComponent(url.password) };
  const client = new SchemaRegistry({
    host,
    auth: registryAuth ?? (url.username ? inUrl : undefined),
    clientId: "pawl",
    retry: { retries: 0 },
    middlewares: [() => ({ prepareRequest: async (next) => (await next()).enhance({ timeout: HTTP_TIMEOUT_MS }) })],
  });
  return { client, host };
}

/** The client starts its messages with its own name, and reports a network failure as status 400. */
function reasonOf(error: unknown): string {
  return messageOf(error).replace(/^pawl - (Error, status 400: )?/, "");
}
