// Keeps secrets out of the log, which is kept for good. Clients quote credentials in their errors, and targets echo them.
import { messageOf } from "../../schemas/errors.ts";
import { clip } from "../../schemas/events/parts.ts";
import { isJsonObject, type Json } from "../../schemas/values/json.ts";
import { CREDENTIAL_NAME, environmentSecrets, isCredential } from "./recognise.ts";

const REDACTED = "[redacted]";
const REASON_LENGTH = 2_000;

const URL_PASSWORD = /(:\/\/[^\s/:@]{0,200}):[^\s/@]{1,200}@/g;
const CREDENTIAL_PARAMETER = new RegExp(`(${CREDENTIAL_NAME})=[^\\s&"'\\\\]+`, "gi");
/** A field of JSON that stands within a text, as in an error's message or the answer of an MCP tool. */
const QUOTED_CREDENTIAL = new RegExp(`((?:${CREDENTIAL_NAME})"\\s*:\\s*")(?:[^"\\\\]|\\\\.){1,20000}`, "gi");
const MAY_HOLD_CREDENTIAL = new RegExp(`${CREDENTIAL_NAME}|cookie|authorization|://[^\\s/@]{1,400}@`, "i");

/** The message of whatever user code threw, fit for the log. */
export function reasonOf(thrown: unknown): string {
  const cause = thrown instanceof Error && thrown.cause instanceof Error ? ` (${messageOf(thrown.cause)})` : "";
  return redact(messageOf(thrown) + cause);
}

/** Cleans and shortens a message. No program reads a message, so this also removes what only looks like a secret. */
export function redact(text: string): string {
  const reason = clip(strike(text, environmentSecrets()), 2 * REASON_LENGTH)
    .replace(/\b(Bearer|Basic) (?=[\w.~+/-]*[\d=])[\w.~+/=-]{8,}/g, `$1 ${REDACTED}`)
    .replace(/\b(token=)[^\s&"']+/gi, `$1${REDACTED}`);
  return clip(strikeCredentials(reason), REASON_LENGTH);
}

/** Replaces these secrets wherever the value holds them, and changes nothing else. */
export function withoutSecrets(value: Json, secrets = environmentSecrets()): Json {
  if (secrets.length === 0) return value;
  if (typeof value === "string") return strike(value, secrets);
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, secrets));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [strike(name, secrets), withoutSecrets(member, secrets)]),
  );
}

/** A quick test of a value's JSON. If it is false, `withoutCredentials` would change nothing. */
export function mayHoldCredentials(text: string): boolean {
  return MAY_HOLD_CREDENTIAL.test(text);
}

/** Replaces the credentials in fields such as `client_secret` and within URLs, except in the fields named in `kept`. */
export function withoutCredentials(value: Json, kept: ReadonlySet<string> = new Set()): Json {
  function clean(part: Json, field: string): Json {
    if (Array.isArray(part)) return part.map((item) => clean(item, field));
    if (isJsonObject(part))
      return Object.fromEntries(Object.entries(part).map(([name, member]) => [name, clean(member, name)]));
    if (typeof part !== "string" || part === "") return part;
    // To ask for the body of an answer is not to ask for a credential within it.
    if (kept.has(field) && field !== "body") return part;
    // To a payment service, an "authorization" with no scheme is an id.
    const isHeader = /authorization$/i.test(field) && /^(Bearer|Basic|Token) /i.test(part);
    return isHeader || isCredential(field) ? REDACTED : strikeCredentials(part);
  }
  return clean(value, "");
}

export function strike(text: string, secrets: string[]): string {
  return secrets.reduce((left, secret) => left.replaceAll(secret, REDACTED), text);
}

function strikeCredentials(text: string): string {
  return text
    .replace(URL_PASSWORD, `$1:${REDACTED}@`)
    .replace(CREDENTIAL_PARAMETER, `$1=${REDACTED}`)
    .replace(QUOTED_CREDENTIAL, `$1${REDACTED}`);
}
