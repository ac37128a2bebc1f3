// Cleans what an outside system answered before it is logged, and keeps the fields that the user has asked for.
import { canonical, type Json } from "../../schemas/values/json.ts";
import { mayHoldCredentials, withoutCredentials, withoutSecrets } from "../secrets/redact.ts";
import type { Delivery } from "../stream/delivery.ts";
import { Follower } from "./follower.ts";
import type { Host } from "./host.ts";
import type { Running } from "./running.ts";
import type { Tables } from "./store.ts";

/** `.name`, `.?name` or `["name"]` in a rule, unless it is a field of an input. */
const FIELD_IN_RULE = /(?<!\binput)(?:\.\??|\[\??\\?["'])([A-Za-z_][\w-]*)/g;

function project(tables: Tables) {
  const fields = tables.resident<string[]>("fields");
  function onEvent(delivery: Delivery): void {
    const { event } = delivery as Delivery<"verdicts">;
    if (event.type !== "PolicyAdopted") return;
    const names = Array.from(event.policy.text.matchAll(FIELD_IN_RULE), ([, name = ""]) => name);
    fields.set("inForce", [...new Set(names)]);
  }
  return { topics: ["verdicts"] as const, early: true, onEvent, fields };
}

export class Redactor implements Running {
  readonly ready = Promise.resolve();
  readonly #host: Host;
  readonly #name: string;
  /** Follows the policy in force. It is started at first use, since most answers hold no credential. */
  #policy: Follower<ReturnType<typeof project>> | undefined;
  #closed = false;

  constructor(host: Host, service: string) {
    this.#host = host;
    this.#name = `${service}.rule-fields`;
  }

  /**
   * The environment's secrets are always removed. A credential field is kept if a rule reads it, or if `askedFor` names it.
   */
  async clean(value: Json, askedFor: () => string[]): Promise<Json> {
    const cleaned = withoutSecrets(value);
    if (!mayHoldCredentials(canonical(cleaned))) return cleaned;
    return withoutCredentials(cleaned, new Set([...askedFor(), ...(await this.#readByRules())]));
  }

  async finish(): Promise<void> {
    await this.#policy?.finish();
  }

  close(): void {
    this.#closed = true;
    this.#policy?.close();
  }

  async #readByRules(): Promise<string[]> {
    if (this.#closed) return [];
    this.#policy ??= new Follower(this.#host, { name: this.#name, layout: 1, partition: 0, project });
    await this.#policy.catchUp();
    return this.#policy.projection.fields.get("inForce") ?? [];
  }
}
