// Large values are stored once, in chunks named by their hash, and events carry a reference in their place.

import { InputError } from "../../schemas/errors.ts";
import { type Payload, pack, unpack } from "../../schemas/events/parts.ts";
import { digest } from "../../schemas/values/digest.ts";
import { canonical, isJsonObject, type Json, parse } from "../../schemas/values/json.ts";
import { ARTIFACT, member } from "../../schemas/values/template.ts";
import type { Credential } from "../keys/authority.ts";
import type { Delivery } from "../stream/delivery.ts";
import type { Hub, InboxWriter } from "../stream/hub.ts";
import { escapeReferences, unescapeReferences } from "./escaping.ts";
import { Follower } from "./follower.ts";
import type { OpenStore, Tables } from "./store.ts";

/** A string whose JSON is longer than this is stored apart, as is a list or object that stays four times as long. */
const INLINE_LENGTH = 4_000;
const CHUNK_LENGTH = 16_000;
export const MAX_VALUE_LENGTH = 64_000_000;

function project(tables: Tables) {
  const chunks = tables.paged<string>("chunks");
  const artifacts = tables.paged<string[]>("artifacts");
  function onEvent(delivery: Delivery): void {
    const { event } = delivery as Delivery<"artifacts">;
    if (event.type === "ChunkStored") chunks.set(digest(event.text), event.text);
    // Any worker may write here, so a name is believed only if the content matches it.
    else if (digest(event.chunks.join()) === event.hash) artifacts.set(event.hash, event.chunks);
  }
  return { topics: ["artifacts"] as const, early: false, onEvent, chunks, artifacts };
}

/** Whether the payload may hold a reference or an escaped key, and so must be read with `Artifacts.load`. */
export function hasReferences({ text }: Payload): boolean {
  return text.includes(`"${ARTIFACT}":`);
}

/** What `Artifacts.store` would return or throw, without storing anything. */
export function asStored(value: unknown): Payload {
  const whole = packWhole(value);
  return fitsInline(whole) ? whole : pack(deflate(unpack(whole), () => {}));
}

function packWhole(value: unknown): Payload {
  const whole = pack(value);
  if (whole.text.length > MAX_VALUE_LENGTH)
    throw new InputError(`the value is over the limit of ${MAX_VALUE_LENGTH} characters`);
  return hasReferences(whole) ? pack(escapeReferences(unpack(whole))) : whole;
}

const fitsInline = ({ text }: Payload) => text.length <= 4 * INLINE_LENGTH;

export class Artifacts {
  readonly #hub: Hub;
  readonly #openStore: OpenStore;
  readonly #writers = new Map<string, InboxWriter<"artifacts">>();
  /** Started at first use: most colonies never have a large value. */
  #follower: Follower<ReturnType<typeof project>> | undefined;

  constructor(hub: Hub, openStore: OpenStore) {
    this.#hub = hub;
    this.#openStore = openStore;
  }

  /** A payload of bounded size. Whatever it refers to is durable when it resolves. */
  store(value: unknown, credential: Credential): Payload | Promise<Payload> {
    const whole = packWhole(value);
    return fitsInline(whole) ? whole : this.#storeParts(unpack(whole), credential);
  }

  load(payload: Payload): Json | Promise<Json> {
    if (!hasReferences(payload)) return unpack(payload);
    return this.#caughtUp().then((held) => unescapeReferences(this.#inflate(unpack(payload), held)));
  }

  async finish(): Promise<void> {
    await this.#follower?.finish();
  }

  close(): void {
    this.#follower?.close();
  }

  async #storeParts(value: Json, credential: Credential): Promise<Payload> {
    const held = await this.#caughtUp();
    const writer = this.#writers.get(credential.signer.keyId) ?? this.#hub.writer("artifacts", 0, credential);
    this.#writers.set(credential.signer.keyId, writer);
    const sent = new Set<string>();
    const skeleton = deflate(value, (hash, chunks) => {
      for (const [name, text] of chunks) {
        if (!sent.has(name) && held.chunks.get(name) === undefined) writer.send({ type: "ChunkStored", text });
        sent.add(name);
      }
      if (!held.artifacts.get(hash))
        writer.send({ type: "ArtifactStored", hash, chunks: chunks.map(([name]) => name) });
    });
    await writer.synced();
    return pack(skeleton);
  }

  #inflate(value: Json, held: ReturnType<typeof project>, budget = { length: MAX_VALUE_LENGTH }): Json {
    if (Array.isArray(value)) return value.map((item) => this.#inflate(item, held, budget));
    if (!isJsonObject(value)) return value;
    const reference = value[ARTIFACT];
    // Action inputs and facts are never stored apart, so they are not escaped, and may hold any list under this key.
    if (!Array.isArray(reference) || !/^[0-9a-f]{32}$/.test(String(reference[0]))) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.#inflate(item, held, budget)]));
    }
    const [hash, ...path] = reference;
    const chunks = held.artifacts.get(String(hash))?.map((chunk) => held.chunks.get(chunk));
    if (!chunks || chunks.includes(undefined)) throw new InputError(`the artifact ${hash} is not in the log`);
    for (const chunk of chunks) budget.length -= chunk?.length ?? 0;
    if (budget.length < 0) throw new InputError(`the value is over the limit of ${MAX_VALUE_LENGTH} characters`);
    return path.reduce<Json | undefined>(member, this.#inflate(parse(chunks.join("")), held, budget)) ?? null;
  }

  async #caughtUp(): Promise<ReturnType<typeof project>> {
    const host = { hub: this.#hub, openStore: this.#openStore };
    this.#follower ??= new Follower(host, { name: "artifacts", layout: 1, partition: 0, project });
    await this.#follower.catchUp();
    return this.#follower.projection;
  }
}

/** Replaces the large parts only, so that rules can still read the small fields beside them. */
function deflate(value: Json, put: (hash: string, chunks: [name: string, text: string][]) => void): Json {
  const members = isJsonObject(value) && Object.entries(value).map(([key, item]) => [key, deflate(item, put)]);
  const items = Array.isArray(value) && value.map((item) => deflate(item, put));
  const kept: Json = members ? Object.fromEntries(members) : items || value;
  const text = canonical(kept);
  if (text.length <= (members || items ? 4 : 1) * INLINE_LENGTH) return kept;
  const chunks = split(text).map((chunk): [string, string] => [digest(chunk), chunk]);
  const hash = digest(chunks.map(([name]) => name).join());
  put(hash, chunks);
  return { [ARTIFACT]: [hash], ...(items && { length: items.length }) };
}

/** Cuts from the start, so that a value that only grew shares all its full chunks with the one before. */
function split(text: string): string[] {
  const chunks: string[] = [];
  for (let start = 0; start < text.length; ) {
    const splitsPair = (text.codePointAt(start + CHUNK_LENGTH - 1) ?? 0) > 0xffff;
    const end = start + CHUNK_LENGTH + (splitsPair ? 1 : 0);
    chunks.push(text.slice(start, end));
    start = end;
  }
  return chunks;
}
