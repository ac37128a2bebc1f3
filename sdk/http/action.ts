import { z } from "zod";
import { type Action, accepted, type EffectContext, Refused } from "../../schemas/actions.ts";
import { InputError, messageOf } from "../../schemas/errors.ts";
import { clip, MAX_PAYLOAD_BYTES } from "../../schemas/events/parts.ts";
import type { Json } from "../../schemas/json.ts";
import { validate } from "../../schemas/validation.ts";
import { Shape as JsonShape } from "../../services/council/policy/cel/shape.ts";
import { type ActionDefinition, action } from "../action.ts";
import { Callback, check, loggedSchema, NotTaken, Schema } from "../checks.ts";
import { type Answer, exchange, headersOf, neverConnected } from "./exchange.ts";
import { UrlTemplate } from "./url.ts";

type HeaderValues = Record<string, string>;
type Performing = "execute" | "lookup" | "receipt";
type Without<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;

export interface HttpReceipt<Body> {
  status: number;
  /** Null if it is empty, too large, or does not fit `response`. */
  body: Body | null;
}

interface HttpRequest<Input, Body> {
  /** `{name}` is a field of the input, and `{$key}` the effect's key. Neither can be in the host. */
  url: string;
  /** The default is POST. */
  method?: "POST" | "PUT" | "PATCH" | "DELETE";
  /** A function is called for each request, and is never given the input. */
  headers?: HeaderValues | ((context: EffectContext) => HeaderValues | PromiseLike<HeaderValues>);
  /** What to send: as JSON, as a form if it is URLSearchParams, or nothing if undefined. The default is the input. */
  body?(input: Input, context: EffectContext): unknown;
  /** Checks and trims the answer's body before it is logged. */
  response?: z.ZodType<Body>;
  /** The statuses with which this target says that it surely did not act. They replace the default list. */
  refusals?: readonly number[];
  /** A GET that answers 404 if the effect is absent. With `found`, the body of a 200 decides. */
  lookup?: { url: string; found?(body: unknown): boolean };
}

export type HttpActionDefinition<Input extends z.ZodType, Body> = HttpRequest<z.output<Input>, Body> &
  Without<ActionDefinition<Input, HttpReceipt<Body>>, Performing>;

/** Not 408, 409 or 425, which a target also gives while an earlier send of the same key is under way. */
const REFUSALS = [400, 401, 402, 403, 404, 405, 406, 410, 411, 412, 413, 414, 415, 422, 428, 429, 431];
const ACCEPTED = 202;
const NOT_FOUND = 404;
const QUOTE_LENGTH = 500;

const Shape = z.looseObject({
  input: Schema,
  url: z.string(),
  method: z.enum(["POST", "PUT", "PATCH", "DELETE"]).optional(),
  headers: z.union([Callback, z.record(z.string(), z.string())]).optional(),
  body: Callback.optional(),
  response: Schema.optional(),
  refusals: z.array(z.int().min(300).max(599)).optional(),
  lookup: z.strictObject({ url: z.string(), found: Callback.optional() }).optional(),
  execute: NotTaken,
  receipt: NotTaken,
});

/**
 * An action that is one HTTP request, with the effect's key as its `Idempotency-Key`. It is sent again only if
 * `idempotent` says that the target honours that header, or `lookup` shows that it never arrived.
 *
 * @example
 * const refund = httpAction({
 *   name: "refund",
 *   input: z.object({ orderId: z.string(), amountCents: z.int().positive() }),
 *   reversibility: "irreversible",
 *   url: "https://shop.example/orders/{orderId}/refunds",
 *   headers: { authorization: `Bearer ${process.env.SHOP_TOKEN}` },
 *   idempotent: { forMs: 86_400_000 },
 * });
 */
export function httpAction<Input extends z.ZodType, Body = Json>(
  definition: HttpActionDefinition<Input, Body>,
): Action<z.input<Input>, HttpReceipt<Body>> {
  check("httpAction", Shape, definition);
  const { url, method = "POST", headers = {}, body, response, refusals = REFUSALS, lookup, ...common } = definition;
  const subject = `httpAction("${common.name}"):`;
  const fields = [...new JsonShape(loggedSchema(common.input, "output")).declared];
  const sendTo = new UrlTemplate(`${subject} url`, url, fields);
  const lookAt = lookup && new UrlTemplate(`${subject} lookup.url`, lookup.url, fields);
  if (lookAt?.searches && !lookup?.found) {
    throw new InputError(`${subject} a lookup with no {place} in its path needs found: it answers 200 either way`);
  }
  const headersFor = async (context: EffectContext) =>
    headersOf(typeof headers === "function" ? await headers(context) : headers);

  async function prepare(input: z.output<Input>, context: EffectContext) {
    // What could not be looked up is not sent.
    lookAt?.fill(input as Json, context.key);
    const sent = await headersFor(context);
    sent.set("idempotency-key", context.key);
    const content = body ? body(input, context) : input;
    const encoded = content instanceof URLSearchParams ? content : (JSON.stringify(content) ?? null);
    if (typeof encoded === "string" && !sent.has("content-type")) sent.set("content-type", "application/json");
    return { to: sendTo.fill(input as Json, context.key), method, headers: sent, body: encoded };
  }

  async function send(input: z.output<Input>, context: EffectContext) {
    const unsent = (error: unknown) => new Refused(`it was not sent: ${messageOf(error)}`);
    const { to, ...request } = await prepare(input, context).catch((error) => Promise.reject(unsent(error)));
    const answer = await exchange(to, { ...request, signal: context.signal }).catch((error) =>
      Promise.reject(neverConnected(error) ? unsent(error.cause) : error),
    );
    if (answer.status === ACCEPTED && lookup) return accepted(context.key);
    if (isSuccess(answer)) return receiptOf(answer, response);
    throw refusals.includes(answer.status) ? new Refused(quote(answer)) : new Error(quote(answer));
  }

  async function lookUp(at: UrlTemplate, input: z.output<Input>, context: EffectContext) {
    const { key, signal } = context;
    const answer = await exchange(at.fill(input as Json, key), { headers: await headersFor(context), signal });
    if (answer.status === NOT_FOUND && !lookup?.found) return null;
    if (answer.status === ACCEPTED) return accepted(key);
    if (!isSuccess(answer)) throw new Error(quote(answer));
    const found = lookup?.found ? lookup.found(answer.body) : true;
    if (typeof found !== "boolean") throw new Error("found must return true or false");
    return found ? receiptOf(answer, response) : null;
  }

  return action({
    ...common,
    receipt: z.object({ status: z.int(), body: response?.nullable() ?? z.unknown() }),
    execute: send,
    ...(lookAt && { lookup: (input, context) => lookUp(lookAt, input, context) }),
  } as ActionDefinition<Input, HttpReceipt<Body>>);
}

const isSuccess = ({ status }: Answer) => status >= 200 && status < 300;

/** The effect happened whatever the body is like, so a bad body costs only itself. */
function receiptOf<Body>({ status, body = null }: Answer, response: z.ZodType<Body> | undefined): HttpReceipt<Body> {
  const checked = response ? validate(response, body) : { ok: true, value: body as Body };
  const kept = checked.ok ? (checked.value ?? null) : null;
  const fits = Buffer.byteLength(JSON.stringify({ status, body: kept })) <= MAX_PAYLOAD_BYTES;
  return { status, body: fits ? kept : null };
}

function quote({ status, body }: Answer): string {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return `the target answered ${status}${body == null ? "" : `: ${clip(text, QUOTE_LENGTH)}`}`;
}
