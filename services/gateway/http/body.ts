// Reads a request's JSON. Whatever `JSON.parse` would silently change is refused: lost digits, and repeated keys.
import { readAtMost } from "../../../infra/async/read-at-most.ts";
import { type JsonFault, jsonFaults } from "../../../infra/targets/exact-json.ts";
import { GatewayError } from "../../../schemas/api/errors.ts";
import { messageOf } from "../../../schemas/errors.ts";
import { clip } from "../../../schemas/events/parts.ts";

export const MAX_BODY_BYTES = 4 * 1024 * 1024;
/** Less than the log's own limit, to leave room for the records and transcripts that wrap a value. */
const MAX_BODY_DEPTH = 48;

/** An empty body counts as `{}`. */
export async function readJson(request: Request): Promise<unknown> {
  const bytes = await readBytes(request);
  if (bytes.length === 0) return {};
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? ""))
    throw new GatewayError("unsupported_media_type", "Send the body as Content-Type: application/json.");
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    const [fault] = jsonFaults(text, MAX_BODY_DEPTH);
    if (fault) throw refusalOf(fault);
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof GatewayError) throw error;
    throw new GatewayError("invalid_json", `The body is not JSON in UTF-8: ${clip(messageOf(error), 200)}`);
  }
}

async function readBytes({ headers, body }: Request): Promise<Buffer> {
  const tooLarge = () => new GatewayError("too_large", `A body may have up to ${MAX_BODY_BYTES} bytes.`);
  if (Number(headers.get("content-length")) > MAX_BODY_BYTES) throw tooLarge();
  // Cancelling the stream would close the socket before the caller has read the error.
  const bytes = await readAtMost(body?.values({ preventCancel: true }) ?? [], MAX_BODY_BYTES).catch(() => {
    throw new GatewayError("invalid_request", "The body did not arrive whole.");
  });
  if (!bytes) throw tooLarge();
  return bytes;
}

function refusalOf({ kind, token }: JsonFault): GatewayError {
  const messages = {
    tooDeep: `A body may nest up to ${MAX_BODY_DEPTH} levels deep.`,
    repeatedKey: `The key "${clip(token, 100)}" is given twice; keep one.`,
    protoKey: 'The key "__proto__" is not allowed.',
    lostDigits: `The number ${clip(token, 40)} would lose digits. Send it as a string.`,
  };
  return new GatewayError(kind === "tooDeep" ? "too_large" : "invalid_json", messages[kind]);
}
