// One request and its answer. A target may echo what it was sent, so header values are struck out of all that returns.
import { isSafeNumber, parse } from "lossless-json";
import { isJsonObject, type Json } from "../../schemas/json.ts";

const MAX_BODY_BYTES = 1_000_000;
const SHORTEST_SECRET = 6;
const PUBLIC_HEADER = /^(accept|content-|user-agent$|idempotency-key$)|version$/;
/** With these, no connection was made. */
const UNCONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

export interface Answer {
  status: number;
  /** JSON where it parses, and otherwise text. Null if it is empty, and undefined if it could not be read whole. */
  body: Json | undefined;
}

/** `Headers` quotes a bad value in its error, so this throws one that does not. */
export function headersOf(given: Record<string, string>): Headers {
  const headers = new Headers();
  for (const [name, value] of Object.entries(given)) {
    try {
      if (typeof value !== "string") throw new TypeError();
      headers.set(name, value);
    } catch {
      throw new Error(`the header ${name} is missing its value, or holds a character that a header cannot`);
    }
  }
  return headers;
}

/** Follows no redirect: that would carry the headers, and the request, to a place that nobody approved. */
export async function exchange(url: string, request: RequestInit & { headers: Headers }): Promise<Answer> {
  const response = await fetch(url, { ...request, redirect: "manual" });
  const secrets = secretsIn(request.headers);
  const body = await textOf(response)
    .then((text) => withoutSecrets(jsonOrText(text), secrets))
    .catch(() => undefined);
  return { status: response.status, body };
}

export function neverConnected(error: unknown): boolean {
  const cause = error instanceof Error ? (error.cause as { code?: string } | undefined) : undefined;
  return UNCONNECTED.includes(cause?.code ?? "");
}

async function textOf({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw new Error(`the body is over ${MAX_BODY_BYTES} bytes`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** A number that a double cannot hold, such as a 64-bit id, is kept as text. */
function jsonOrText(text: string): Json {
  const exact = (digits: string) =>
    isSafeNumber(digits, { approx: true }) && Math.abs(Number(digits)) <= Number.MAX_SAFE_INTEGER;
  try {
    return parse(text, null, (digits) => (exact(digits) ? Number(digits) : digits)) as Json;
  } catch {
    return text || null;
  }
}

/** Each value whole, and its parts: the token after a scheme, a cookie's value, a Basic user and password. */
function secretsIn(headers: Headers): string[] {
  const secrets = [...headers].flatMap(([name, value]) => {
    if (PUBLIC_HEADER.test(name)) return [];
    const [, scheme, credentials = value] = /^(\w+) +(.+)$/.exec(value) ?? [];
    const basic = scheme?.toLowerCase() === "basic" ? Buffer.from(credentials, "base64").toString().split(":") : [];
    const pairs = credentials.split(/[;,] */).map((pair) => pair.slice(pair.indexOf("=") + 1));
    return [credentials, ...basic, ...pairs];
  });
  return secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, encodeURIComponent(secret)]);
}

function withoutSecrets(value: Json, secrets: string[]): Json {
  const strike = (text: string) => secrets.reduce((left, secret) => left.replaceAll(secret, "[redacted]"), text);
  if (typeof value === "string") return strike(value);
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, secrets));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [strike(key), withoutSecrets(item, secrets)]));
}
