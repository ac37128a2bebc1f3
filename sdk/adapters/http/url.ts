// A URL with places for values. Whatever a value holds, it stays one value: in one path segment, or one parameter.
import { secretsInUrl } from "../../../infra/secrets/recognise.ts";
import { InputError } from "../../../schemas/errors.ts";
import { isJsonObject, type Json } from "../../../schemas/values/json.ts";

/** The place of the effect's key. */
const KEY = "$key";
const PLACE = /\{([^{}]*)\}/g;
const PARTS = /^(https?:\/\/[^/?#{}\\@\s]+)(\/[^?#\\\s]*)?(?:\?([^#\s]*))?$/;

export class UrlTemplate {
  readonly #origin: string;
  readonly #segments: string[];
  readonly #query: string;

  /** `fields` are those of the input. An error never quotes the URL, which may hold a secret. */
  constructor(subject: string, template: string, fields: string[]) {
    const [, origin = "", path = "", query = ""] = PARTS.exec(template) ?? [];
    if (!URL.canParse(origin)) {
      throw new InputError(
        `${subject} must be http(s)://host/path?query, with no user, password, space or #, and no {place} in the host`,
      );
    }
    const unknown = placesIn(template).find((place) => place !== KEY && !fields.includes(place));
    if (unknown !== undefined) {
      throw new InputError(`${subject} has {${unknown}}, which is none of ${[...fields, KEY].join(", ")}`);
    }
    if (query.split("&").some((parameter) => parameter.split("=")[0]?.includes("{"))) {
      throw new InputError(`${subject} has a {place} in the name of a parameter; only its value can be one`);
    }
    this.#origin = origin;
    this.#segments = path.split("/");
    this.#query = query;
  }

  /** Whether its path holds the effect's key, so that what it names can only be that one effect. */
  get namesEffect(): boolean {
    return this.#segments.some((segment) => placesIn(segment).includes(KEY));
  }

  /** The secrets that are written into its query. What fills a place is no secret. */
  get secrets(): string[] {
    return secretsInUrl(new URL(`${this.#origin}?${this.#query}`)).filter((value) => !value.includes("{"));
  }

  /** Throws if a value has no safe spelling in its place. */
  fill(input: Json, key: string): string {
    const values = { ...(isJsonObject(input) && input), [KEY]: key };
    const path = this.#segments.map((segment) => fillSegment(segment, values)).join("/");
    const query = this.#query.replace(PLACE, (_, name) => encodeURIComponent(textOf(name, values)));
    return this.#origin + path + (query && `?${query}`);
  }
}

const placesIn = (template: string) => Array.from(template.matchAll(PLACE), ([, name = ""]) => name);

function fillSegment(segment: string, values: Record<string, Json>): string {
  return segment.replace(PLACE, (_, name) => {
    const text = textOf(name, values);
    // Escaping is not enough: fetch resolves dots, and many servers and proxies unescape a slash before they route.
    if (/^\.*$|[/\\\p{Cc}]/u.test(text)) {
      throw new Error(
        `${name} goes in the URL's path, so it cannot be empty, be only dots, or hold a slash or a control`,
      );
    }
    return encodeURIComponent(text);
  });
}

function textOf(name: string, values: Record<string, Json>): string {
  const value = values[name];
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (typeof value === "string" && value.isWellFormed()) return value;
  throw new Error(`${name} goes in the URL, so it must be text, a number or a boolean`);
}
