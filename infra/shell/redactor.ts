// Cleans what an outside system answered before it is logged, and keeps the fields that the user has asked for.

import { canonical, type Json } from "../../schemas/values/json.ts";
import { mayHoldCredentials, withoutCredentials, withoutSecrets } from "../secrets/redact.ts";
import type { Delivery } from "../stream/delivery.ts";
import { LazyFollowers } from "./followers.ts";
import type { Host } from "./host.ts";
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

export class Redactor extends LazyFollowers<ReturnType<typeof project>> {
  /** It follows the policy only from its first use, since most answers hold no credential. */
  constructor(host: Host, service: string) {
    super(host, { name: `${service}.rule-fields`, layout: 1, partition: 0, project });
  }

  /**
   * The environment's secrets are always removed. A credential field is kept if a rule reads it, or if `askedFor` names it.
   */
  async clean(value: Json, askedFor: () => string[]): Promise<Json> {
    const cleaned = withoutSecrets(value);
    if (!mayHoldCredentials(canonical(cleaned))) return cleaned;
    const readByRules = (await this.caughtUp()).flatMap(({ fields }) => fields.get("inForce") ?? []);
    return withoutCredentials(cleaned, new Set([...askedFor(), ...readByRules]));
  }
}
