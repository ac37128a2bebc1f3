// Reads a request's JSON. Whatever `JSON.parse` would silently change is refused: lost digits, and repeated keys.
import { isSafeNumber } from "lossless-json";
import { GatewayError } from "../../../schemas/api/errors.ts";
import { messageOf } from "../../../schemas/errors.ts";
import { clip } from "../../../schemas/events/parts.ts";

export const MAX_BODY_BYTES = 4 * 1024 * 1024;
/** The log takes more, which leaves room for the records and transcripts that wrap a value. */
const MAX_BODY_DEPTH = 48;

/** An empty body counts as `{}`. */
export async function readJson(request: Request): Promise<unknown> {
  const bytes = await readBytes(request).catch((error) => {
    throw error instanceof GatewayError ? error : new GatewayError("invalid_request", "The body did not arrive whole.");
  });
  if (bytes.length === 0) return {};
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? ""))
    throw new GatewayError("unsupported_media_type", "Send the body as Content-Type: application/json.");
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    checkTokens(text);
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof GatewayError) throw error;
    throw new GatewayError("invalid_json", `The body is not JSON in UTF-8: ${clip(messageOf(error), 200)}`);
  }
}

async function readBytes({ headers, body }: Request): Promise<Buffer> {
  const tooLarge = () => new GatewayError("too_large", `A body may have up to ${MAX_BODY_BYTES} bytes.`);
  if (Number(headers.get("content-length")) > MAX_BODY_BYTES) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling the stream would close the socket before the caller has read why.
  for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** One pass, with no recursion. It leaves the grammar to `JSON.parse`. */
function checkTokens(text: string): void {
  const tokens = /[{}[\]:"]|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
  const open: (Set<string> | undefined)[] = [];
  let lastString = '""';
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token] = match;
    if (token === '"') {
      tokens.lastIndex = endOfString(text, tokens.lastIndex);
      lastString = text.slice(match.index, tokens.lastIndex);
    } else if (token === ":") {
      addKey(open.at(-1), JSON.parse(lastString));
    } else if (token === "{" || token === "[") {
      if (open.push(token === "{" ? new Set() : undefined) > MAX_BODY_DEPTH)
        throw new GatewayError("too_large", `A body may nest up to ${MAX_BODY_DEPTH} levels deep.`);
    } else if (token === "}" || token === "]") {
      open.pop();
    } else {
      checkNumber(token);
    }
  }
}

function endOfString(text: string, from: number): number {
  let index = from;
  while (index < text.length && text[index] !== '"') index += text[index] === "\\" ? 2 : 1;
  return index + 1;
}

function addKey(keys: Set<string> | undefined, key: string): void {
  if (keys?.has(key)) throw new GatewayError("invalid_json", `The key "${clip(key, 100)}" is given twice; keep one.`);
  if (key === "__proto__") throw new GatewayError("invalid_json", 'The key "__proto__" is not allowed.');
  keys?.add(key);
}

/** A fraction may round to the nearest double, as any printer of doubles expects. It may not round to a whole number. */
function checkNumber(digits: string): void {
  const value = Number(digits);
  const fits = Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (fits && (!Number.isInteger(value) || isSafeNumber(digits))) return;
  throw new GatewayError("invalid_json", `The number ${clip(digits, 40)} would lose digits. Send it as a string.`);
}
