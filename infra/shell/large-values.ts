// A large value is stored once, in chunks named by their hash, and events carry a reference in its place. This file
// splits values and puts them together again. It does no I/O.

import { InputError } from "../../schemas/errors.ts";
import type { Payload } from "../../schemas/events/parts.ts";
import { pack, unpack } from "../../schemas/events/parts.ts";
import { digest } from "../../schemas/values/digest.ts";
import type { Json, JsonObject } from "../../schemas/values/json.ts";
import { canonical, isJsonObject, parse } from "../../schemas/values/json.ts";
import { ARTIFACT, isArtifact, member } from "../../schemas/values/template.ts";
import { escapeReferences, unescapeReferences } from "./escaping.ts";

/** A string whose JSON is longer than this is stored apart, as is a list or object that stays four times as long. */
const INLINE_LENGTH = 4_000;
const CHUNK_LENGTH = 16_000;
export const MAX_VALUE_LENGTH = 64_000_000;
/** How much text is kept parsed, so that reading a list item by item parses it once. */
const PARSED_LENGTH = 16_000_000;

export type PutArtifact = (hash: string, chunks: [name: string, text: string][]) => void;

export interface ArtifactStore {
  /** Undefined if the log does not hold it. */
  textOf(hash: string): string | undefined;
  put: PutArtifact;
}

/** Reads and stores large values without waiting. Content is named by its hash, so a core may use this. */
export class LargeValues {
  readonly #store: ArtifactStore;
  /** The least recently used comes first. */
  readonly #parsed = new Map<string, { json: Json; length: number }>();
  #parsedLength = 0;

  constructor(store: ArtifactStore) {
    this.#store = store;
  }

  /** The user's value, whole. Throws an InputError if a part of it is not in the log. */
  load(payload: Payload): Json {
    return hasReferences(payload) ? unescapeReferences(this.inflate(unpack(payload))) : unpack(payload);
  }

  /** A copy with every reference replaced by what it refers to. */
  inflate(value: Json, budget = { length: MAX_VALUE_LENGTH }): Json {
    const opened = this.open(value);
    budget.length -= typeof opened === "string" ? opened.length : 1;
    if (budget.length < 0) throw new InputError(`the value is over the limit of ${MAX_VALUE_LENGTH} characters`);
    if (Array.isArray(opened)) return opened.map((item) => this.inflate(item, budget));
    if (!isJsonObject(opened)) return opened;
    return Object.fromEntries(Object.entries(opened).map(([key, item]) => [key, this.inflate(item, budget)]));
  }

  /** Follows a reference one level: what it gives may hold further references. Nobody may change it. */
  open(value: Json): Json {
    if (!isArtifact(value)) return value;
    const [hash, ...path] = value[ARTIFACT];
    return this.open(path.reduce<Json | undefined>(this.member, this.#parse(String(hash))) ?? null);
  }

  /** One field or item, without reading the rest. */
  readonly member = (value: Json | undefined, key: Json): Json | undefined =>
    value === undefined ? undefined : member(this.open(value), key);

  /** A payload of bounded size. The value may already hold references. */
  store(value: unknown): Payload {
    return shrink(withinLimit(pack(value)), this.#store.put);
  }

  /** Like `store`, for JSON text that is stored in one piece or not at all. */
  storeText(text: string): Payload {
    return text.length <= 4 * INLINE_LENGTH ? { encoding: "json", text } : pack(storeApart(text, this.#store.put));
  }

  #parse(hash: string): Json {
    let parsed = this.#parsed.get(hash);
    if (!parsed) {
      const text = this.#store.textOf(hash);
      if (text === undefined) throw new InputError(`the artifact ${hash} is not in the log`);
      parsed = { json: parse(text), length: text.length };
      for (const [oldest, { length }] of this.#parsed) {
        // One value may be larger than the allowance by itself, and must outlast its own parts.
        if (this.#parsedLength <= PARSED_LENGTH || this.#parsed.size <= 2) break;
        this.#parsed.delete(oldest);
        this.#parsedLength -= length;
      }
      this.#parsedLength += text.length;
    }
    this.#parsed.delete(hash);
    this.#parsed.set(hash, parsed);
    return parsed.json;
  }
}

/** Whether the payload may hold a reference or an escaped key, and so must be read with `load`. */
export function hasReferences({ text }: Payload): boolean {
  return text.includes(`"${ARTIFACT}":`);
}

/** A user's value as an event carries it. Its large parts go to `put`. */
export function asStored(value: unknown, put: PutArtifact = () => {}): Payload {
  const whole = withinLimit(pack(value));
  return shrink(hasReferences(whole) ? pack(escapeReferences(unpack(whole))) : whole, put);
}

function withinLimit(whole: Payload): Payload {
  if (whole.text.length <= MAX_VALUE_LENGTH) return whole;
  throw new InputError(`the value is over the limit of ${MAX_VALUE_LENGTH} characters`);
}

function shrink(whole: Payload, put: PutArtifact): Payload {
  return whole.text.length <= 4 * INLINE_LENGTH ? whole : pack(deflate(unpack(whole), put));
}

/** Replaces the large parts only, so that the small fields beside them can be read with no further cost. */
function deflate(value: Json, put: PutArtifact): Json {
  const members = isJsonObject(value) && Object.entries(value).map(([key, item]) => [key, deflate(item, put)]);
  const items = Array.isArray(value) && value.map((item) => deflate(item, put));
  const kept: Json = members ? Object.fromEntries(members) : items || value;
  const text = canonical(kept);
  if (text.length <= (members || items ? 4 : 1) * INLINE_LENGTH) return kept;
  // Nothing reads `length`, but it is part of the text by which an input is known to be the same as before.
  return { ...storeApart(text, put), ...(items && { length: items.length }) };
}

function storeApart(text: string, put: PutArtifact): JsonObject {
  const chunks = split(text).map((chunk): [string, string] => [digest(chunk), chunk]);
  const hash = digest(chunks.map(([name]) => name).join());
  put(hash, chunks);
  return { [ARTIFACT]: [hash] };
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
