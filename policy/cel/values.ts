// JSON to CEL and back. A field is converted when a rule first reads it, and by its schema, never by its value.
import { isJsonObject, type Json, type JsonObject } from "../../schemas/values/json.ts";
import { entry } from "../policy.ts";
import type { CelShape } from "./shape.ts";

/**
 * A CEL map whose values are computed on demand. It overrides what cel-js reads a map with, but not `entries`, which
 * cel-js uses only to guess the type of the values, and which would compute one that no rule asked for.
 */
export class LazyMap extends Map<string, unknown> {
  readonly #names: () => string[];
  readonly #compute: (name: string) => unknown;

  /** `compute` must return undefined for a key that the map does not have. */
  constructor(names: () => string[], compute: (name: string) => unknown) {
    super();
    this.#names = names;
    this.#compute = compute;
  }

  override get(name: string): unknown {
    let value = super.get(name);
    if (value === undefined && typeof name === "string") {
      value = this.#compute(name);
      super.set(name, value);
    }
    return value;
  }

  override has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  override get size(): number {
    return this.#names().length;
  }

  override keys(): MapIterator<string> {
    return this.#names().sort().values();
  }

  override *[Symbol.iterator](): MapIterator<[string, unknown]> {
    for (const name of this.keys()) yield [name, this.get(name)];
  }
}

// cel-js recognises a map by its `constructor`.
Object.defineProperty(LazyMap.prototype, "constructor", { value: Map });

/** A map with these keys. `compute` is called at most once for each, and only when a rule reads it. */
export function lazyMap(names: readonly string[], compute: (name: string) => unknown): Map<string, unknown> {
  return new LazyMap(
    () => [...names],
    (name) => (names.includes(name) ? compute(name) : undefined),
  );
}

/** A list whose items are computed when they are read, so that its size or its last item costs the same at any length. */
export function lazyList(length: number, compute: (index: number) => unknown): unknown[] {
  const items = new Map<string | symbol, unknown>();
  const isIndex = (key: string | symbol) => typeof key === "string" && /^\d+$/.test(key) && Number(key) < length;
  return new Proxy([], {
    has: (list, key) => isIndex(key) || key in list,
    get(list, key) {
      if (!isIndex(key)) return key === "length" ? length : Reflect.get(list, key);
      if (!items.has(key)) items.set(key, compute(Number(key)));
      return items.get(key);
    },
  });
}

export interface Conversion {
  /** For a value that may refer to large values. */
  open?: ((value: Json) => Json) | undefined;
  /** Otherwise text is put in Unicode's composed form, so that two ways to write one letter are equal. */
  textAsGiven?: boolean | undefined;
}

/** `path` names the value in an error. */
export function toCel(stored: Json, shape: CelShape, path: string, how: Conversion): unknown {
  const json = how.open ? how.open(stored) : stored;
  if (typeof json === "number" && shape.integral) {
    if (!Number.isSafeInteger(json)) throw new Error(`${path} is ${json}, but its schema says an integer`);
    return BigInt(json);
  }
  if (typeof json === "string") return how.textAsGiven ? json : json.normalize();
  if (Array.isArray(json))
    return lazyList(json.length, (index) => toCel(json[index] ?? null, shape.item(), `${path}[${index}]`, how));
  if (!isJsonObject(json)) return json;
  const members = how.textAsGiven ? json : withComposedKeys(json);
  const field = (name: string) => {
    const value = entry(members, name);
    return value === undefined ? undefined : toCel(value, shape.field(name), `${path}.${name}`, how);
  };
  return new LazyMap(() => Object.keys(members), field);
}

const composed = new WeakMap<JsonObject, JsonObject>();

function withComposedKeys(json: JsonObject): JsonObject {
  const known = composed.get(json);
  if (known) return known;
  const keys = Object.keys(json);
  const isComposed = keys.every((key) => key === key.normalize());
  const members = isComposed
    ? json
    : Object.fromEntries(Object.entries(json).map(([key, value]) => [key.normalize(), value]));
  // With both forms of one key, a rule would see one value and the target might use the other.
  if (!isComposed && Object.keys(members).length < keys.length) throw new Error("it has one key in two Unicode forms");
  if (!isComposed || keys.length > 100) composed.set(json, members);
  return members;
}

export function toJson(value: unknown): Json {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "bigint") return toInteger(value);
  if (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map) return toJsonObject([...value]);
  if (typeof value === "object" && Object.getPrototypeOf(value) === Object.prototype) {
    return toJsonObject(Object.entries(value));
  }
  throw new Error(`${describe(value)} cannot be written as JSON`);
}

function toJsonObject(members: [string, unknown][]): JsonObject {
  return Object.fromEntries(members.map(([name, member]) => [name, toJson(member)]));
}

/** A whole double passes too, since that is what a number with no schema is. */
export function toInteger(value: unknown): number {
  const number = typeof value === "bigint" ? Number(value) : value;
  if (typeof number === "number" && Number.isSafeInteger(number)) return number;
  throw new Error(`expected an integer below 2^53, got ${describe(value)}`);
}

export function toBoolean(value: unknown): boolean {
  if (typeof value === "boolean") return value;
  throw new Error(`expected true or false, got ${describe(value)}`);
}

/** The name of a lock, or a `per` value. 17 and "17" are the same name. */
export function toName(value: unknown): string {
  if (typeof value === "string") return value.normalize();
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return String(value);
  throw new Error(`expected a string or an integer, got ${describe(value)}`);
}

function describe(value: unknown): string {
  if (typeof value === "string") return "a string";
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}
