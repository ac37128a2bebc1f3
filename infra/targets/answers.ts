// Reads a target's answer. Many clients return a failure instead of throwing. That must not become a receipt.
import { isJsonObject, type Json, type JsonObject } from "../../schemas/values/json.ts";
import { readAtMost } from "../async/read-at-most.ts";
import { parseExactly } from "./exact-json.ts";

export const MAX_BODY_BYTES = 16_000_000;
const STARTS_AS_JSON = /^\s*(\{\s*("|$)|\[\s*([[{"\d]|$))/;
const FAILED_STATUS = /^(error|fail|failed|failure)$/i;
/** The fields in which clients return the results of a search. */
const RESULT_FIELDS = ["data", "rows", "items", "results", "records", "body"];

/**
 * Returns the body as JSON if it parses, as text if not, and as null if it is empty. Returns undefined if the body
 * could not be read whole: it is too large, the connection was cut, or it is truncated JSON.
 */
export async function bodyOf(response: Response): Promise<Json | undefined> {
  const bytes = await readAtMost(response.body ?? [], MAX_BODY_BYTES).catch(() => undefined);
  if (!bytes) return undefined;
  const text = new TextDecoder().decode(bytes);
  const json = tryParse(text);
  if (json !== undefined) return json;
  const isJsonLines = tryParse(text.split("\n", 1)[0] ?? "") !== undefined;
  return STARTS_AS_JSON.test(text) && !isJsonLines ? undefined : text || null;
}

function tryParse(text: string): Json | undefined {
  try {
    return parseExactly(text);
  } catch {
    return undefined;
  }
}

/**
 * Whether the answer says, in one of the usual ways, that the request failed. A field that only repeats the input does
 * not count: an action may well set a job's status to "failed".
 */
export function reportsFailure(answer: Json | undefined, input: Json): boolean {
  if (answer === false) return true;
  if (!isJsonObject(answer)) return false;
  const isEcho = (name: string) => isJsonObject(input) && JSON.stringify(input[name]) === JSON.stringify(answer[name]);
  if (Object.entries(answer).some(([name, value]) => isFailure(name, value) && !isEcho(name))) return true;
  // An HTTP client wraps the target's answer in a response object, so look at the body too.
  if (typeof (answer.status ?? answer.statusCode) === "number") {
    const body = answer.body ?? answer.data;
    return isJsonObject(body) && reportsFailure(body, input);
  }
  return hasUserErrors(answer);
}

function isFailure(field: string, value: Json): boolean {
  switch (field) {
    case "ok":
    case "success":
      return value === false;
    case "isError":
    case "error":
    case "errors":
      return !isEmpty(value) && value !== "0";
    case "status":
    case "statusCode":
      return typeof value === "number"
        ? value >= 400 && value < 600
        : FAILED_STATUS.test(JSON.stringify(value).slice(1, -1));
    default:
      return false;
  }
}

/** A GraphQL mutation reports a rejected request beside its result. */
function hasUserErrors({ data }: JsonObject): boolean {
  return (
    isJsonObject(data) && Object.values(data).some((result) => isJsonObject(result) && !isEmpty(result.userErrors))
  );
}

/** Whether a lookup's answer holds no record, as with `false`, `[]`, `{ found: false }` and `{ rows: [] }`. */
export function holdsNothing(answer: Json | undefined): boolean {
  if (isEmpty(answer)) return true;
  if (!isJsonObject(answer)) return false;
  if (answer.found === false || answer.exists === false) return true;
  if (Object.keys(answer).some(isIdField)) return false;
  const results = RESULT_FIELDS.find((name) => name in answer);
  return results !== undefined && holdsNothing(answer[results]);
}

/** Whether a field of this name identifies something, as `id`, `refundId`, `charge_ids` and `reference` do. */
export function isIdField(name: string): boolean {
  return (
    /(^|[_-])([su]?id|[ug]uid|arn|ref|reference|ts)s?$|^key$/i.test(name) ||
    /[a-z](Id|ID|Sid|Uuid|Arn|Ref|Reference)s?$/.test(name)
  );
}

function isEmpty(value: Json | undefined): boolean {
  return !value || (typeof value === "object" && Object.keys(value).length === 0);
}

/** Not by `instanceof`: some servers replace the global class, and `fetch` libraries bring their own. */
export function isResponse(value: unknown): value is Response {
  return Object.prototype.toString.call(value) === "[object Response]";
}
