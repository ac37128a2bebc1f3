// Makes a POST that carries an Idempotency-Key safe to send again.
//
// A new mission or message gets an id that is derived from the key, so the log itself refuses a second one, at any
// copy of the gateway. Other commands have no id in the log. Their answers are kept in the gateway's cache.
import { KeyedQueue } from "../../infra/async/keyed-queue.ts";
import type { Store } from "../../infra/shell/store.ts";
import { keyOf, type Table } from "../../infra/shell/table.ts";
import { parametersOf } from "../../schemas/api/contract.ts";
import { GatewayError } from "../../schemas/api/errors.ts";
import { digest } from "../../schemas/values/digest.ts";
import { canonical } from "../../schemas/values/json.ts";
import type { Route, RouteCall } from "./route.ts";

export const MAX_KEY_LENGTH = 255;

/** For each operation that the log deduplicates, the field that it deduplicates by. */
const ID_FIELDS: Record<string, string> = { start: "id", send: "messageId" };

type RequestFields = Record<string, unknown>;

export class IdempotencyKeys {
  readonly #store: Store;
  readonly #answered: Table<{ requestDigest: string; answer: unknown }>;
  readonly #queue = new KeyedQueue();
  #closed = false;

  constructor(store: Store) {
    this.#store = store;
    this.#answered = store.paged("answered");
  }

  /** The same route, which now honours the header. */
  protect(route: Route): Route {
    const handle = (request: unknown, call: RouteCall) => {
      const header = call.header("idempotency-key");
      if (header === undefined) return route.handle(request, call);
      const fields = request as RequestFields;
      // A key belongs to one caller and one path, so that two programs which both count from 1 do not collide.
      const path = parametersOf(route).map((name) => String(fields[name]));
      const key = digest(keyOf(call.caller.name, route.name, ...path, parseKey(header)));
      return this.#queue.run(key, () => this.#answerOnce(key, route, fields, call));
    };
    return { ...route, takesIdempotencyKey: true, handle };
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#store.close();
  }

  async #answerOnce(key: string, route: Route, request: RequestFields, call: RouteCall): Promise<unknown> {
    const requestDigest = digest(canonical(request));
    const earlier = this.#answered.get(key);
    if (earlier && earlier.requestDigest !== requestDigest)
      throw new GatewayError("id_taken", "This Idempotency-Key was already used with another body.");
    // A start is always passed on. It joins its mission, and so tells whether that has been decided since.
    if (earlier && route.name !== "start") return earlier.answer;

    const idField = ID_FIELDS[route.name];
    const withId = idField ? { ...request, [idField]: request[idField] ?? key } : request;
    // A refused request throws here and leaves the key unused, so the caller can correct it and send it again.
    const answer = await route.handle(withId, call);
    if (this.#closed) return answer;
    this.#answered.set(key, { requestDigest, answer });
    this.#store.stage();
    this.#store.commit();
    return answer;
  }
}

/** The IETF's draft puts the key in quotes, and most clients do not. */
function parseKey(header: string): string {
  const key = /^"(.*)"$/.exec(header)?.[1] ?? header;
  if (key.length > 0 && key.length <= MAX_KEY_LENGTH) return key;
  throw new GatewayError("invalid_request", `Idempotency-Key: it must have 1 to ${MAX_KEY_LENGTH} characters`);
}
