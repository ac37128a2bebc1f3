// Finds the registry's id for each topic's schema, and registers the schema if it is new.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import type { ForSchemaOptions } from "avsc";
import { InputError, LogError, messageOf } from "../../../schemas/errors.ts";
import { clip } from "../../../schemas/events/parts.ts";
import { isPrivateChannel } from "../../secrets/private-channel.ts";
import type { RegistryOptions } from "./options.ts";
import { pause } from "./retry.ts";

const LEVEL = "BACKWARD_TRANSITIVE";
const HTTP_TIMEOUT_MS = 5_000;
const PATIENCE_MS = 20_000;
const PAUSES_MS = [50, 100, 200, 400, 800, 1_600];

interface Registry {
  /** Loading the client takes a tenth of a second, which a restart, with its schemas all registered, is spared. */
  client(): Promise<SchemaRegistry>;
  /** Holds no secret. */
  host: string;
  headers: Record<string, string>;
}

/** The registry gave no answer, or failed within, as opposed to refusing the request. */
export class RegistryOutage extends LogError {}

export class SchemaIds {
  readonly #options: RegistryOptions;
  readonly #closed: AbortSignal;
  readonly #ids = new WeakMap<object, Promise<number>>();
  /** The subjects that this process has tried to register, and whose level it must therefore see to. */
  readonly #begun = new Set<string>();
  #registry: Registry | undefined;

  constructor(options: RegistryOptions, closed: AbortSignal) {
    this.#options = options;
    this.#closed = closed;
  }

  /** Asks the registry until it has answered once, and never after that. Each topic needs a `schema` object of its own. */
  of(topic: string, schema: object): Promise<number> {
    let id = this.#ids.get(schema);
    if (!id) {
      id = this.#resolve(`${topic}-value`, schema);
      this.#ids.set(schema, id);
      id.catch(() => this.#ids.delete(schema));
    }
    return id;
  }

  async #resolve(subject: string, schema: object): Promise<number> {
    // Made on first use, so that a reader needs no registry, nor even its address.
    this.#registry ??= openRegistry(this.#options);
    const registry = this.#registry;
    const deadline = performance.now() + PATIENCE_MS;
    for (let attempt = 0; ; attempt++) {
      try {
        const id = await this.#lookUpOrRegister(registry, subject, schema);
        if (typeof id === "number") return id;
        throw new Error("its answer holds no schema id");
      } catch (error) {
        // Every failure is tried again: processes that register at the same moment see all kinds of them.
        const pauseMs = PAUSES_MS[attempt];
        if (pauseMs === undefined || performance.now() > deadline || this.#closed.aborted) {
          const message = `Cannot get an id for ${subject} from the schema registry at ${registry.host}: ${reasonOf(error)}`;
          throw isRefusal(error) ? new LogError(message) : new RegistryOutage(message);
        }
        await pause(pauseMs * (0.5 + Math.random()), this.#closed);
      }
    }
  }

  async #lookUpOrRegister(registry: Registry, subject: string, avro: object): Promise<unknown> {
    const schema = JSON.stringify(avro);
    const known = await idOf(registry, subject, schema);
    if (known === undefined) this.#begun.add(subject);
    if (this.#begun.has(subject)) await setLevelIfUnset(registry, subject);
    if (known !== undefined) return known;
    const { COMPATIBILITY, SchemaType } = await import("@kafkajs/confluent-schema-registry");
    const client = await registry.client();
    return (await client.register({ type: SchemaType.AVRO, schema }, { subject, compatibility: COMPATIBILITY[LEVEL] }))
      .id;
  }
}

/** Not by `fetch`, whose first call takes a tenth of a second. */
async function request({ host, headers }: Registry, method: string, path: string, body?: object) {
  const client = await (host.startsWith("https:") ? import("node:https") : import("node:http"));
  const sent = client.request(`${host}${path}`, { method, headers, signal: AbortSignal.timeout(HTTP_TIMEOUT_MS) });
  // An error that comes after the answer has begun ends the reading of that too.
  sent.on("error", () => {});
  const [response] = (await once(sent.end(JSON.stringify(body)), "response")) as [IncomingMessage];
  const { statusCode: status = 0 } = response;
  return { status, ok: status < 300, answer: await text(response) };
}

/** Undefined if the subject does not have this schema. */
async function idOf(registry: Registry, subject: string, schema: string): Promise<unknown> {
  const { status, ok, answer } = await request(registry, "POST", `/subjects/${subject}`, { schema });
  if (status === 404) return undefined;
  if (!ok) throw Object.assign(new Error(`it answered ${status}: ${clip(answer, 300)}`), { status });
  return JSON.parse(answer).id ?? null;
}

/**
 * The client sets a subject's level in a second request, after its first schema. A time-out or a crash between the two
 * leaves the subject unguarded, and the client then refuses to register in it ever again.
 */
async function setLevelIfUnset(registry: Registry, subject: string): Promise<void> {
  const present = (await request(registry, "GET", `/config/${subject}`)).answer;
  if (!/"compatibilityLevel"\s*:\s*"NONE"/.test(present)) return;
  const { ok, answer } = await request(registry, "PUT", `/config/${subject}`, { compatibility: LEVEL });
  if (!ok) throw new Error(`it would not set the level to ${LEVEL}: ${answer}`);
}

export function openRegistry(
  { registry, registryAuth }: RegistryOptions,
  avro: Partial<ForSchemaOptions> = {},
): Registry {
  const url = URL.canParse(registry) ? new URL(registry) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new InputError("The schema registry's address must be a URL that starts with http:// or https://.");
  }
  // A password in the URL moves to a header, which keeps it out of every message.
  const host = url.origin + url.pathname.replace(/\/+$/, "");
  const inUrl = { username: decodeURIComponent(url.username), password: decodeURIComponent(url.password) };
  const auth = registryAuth ?? (url.username ? inUrl : undefined);
  if (auth && !isPrivateChannel(registry))
    throw new InputError(`The registry's password would cross the network as it is. Use https in place of ${host}.`);
  let loaded: Promise<SchemaRegistry> | undefined;
  async function load(): Promise<SchemaRegistry> {
    const { SchemaRegistry, SchemaType } = await import("@kafkajs/confluent-schema-registry");
    return new SchemaRegistry(
      {
        host,
        auth,
        clientId: "pawl",
        retry: { retries: 0 },
        middlewares: [() => ({ prepareRequest: async (next) => (await next()).enhance({ timeout: HTTP_TIMEOUT_MS }) })],
      },
      { [SchemaType.AVRO]: avro },
    );
  }
  function client(): Promise<SchemaRegistry> {
    loaded ??= load();
    return loaded;
  }
  const headers: Record<string, string> = { "content-type": "application/vnd.schemaregistry.v1+json" };
  if (auth) headers.authorization = `Basic ${Buffer.from(`${auth.username}:${auth.password}`).toString("base64")}`;
  return { client, host, headers };
}

/** 400 is left out, since that is how the client reports a network failure. */
function isRefusal(error: unknown): boolean {
  const status = Number((error as { status?: unknown }).status);
  return status > 400 && status < 500;
}

/** The client starts its messages with its own name, and reports a network failure as status 400. */
function reasonOf(error: unknown): string {
  const isTimeout = error instanceof Error && error.name === "AbortError";
  if (isTimeout) return `no answer within ${HTTP_TIMEOUT_MS} ms`;
  return messageOf(error).replace(/^pawl - (Error, status 400: )?/, "");
}
