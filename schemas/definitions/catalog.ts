// What a colony offers, as data. Each release publishes it, so that the council needs none of the colony's code.
import type { JsonObject } from "../values/json.ts";

/** As `z.toJSONSchema` writes it. `{}` is "anything". */
export type JsonSchema = JsonObject;

export type Reversibility = "reversible" | "compensable" | "irreversible";

export interface CatalogAction {
  /** An approval is bound to it. */
  version: string;
  /** Its repeats are meant. */
  repeatable?: boolean;
  reversibility: Reversibility;
  input: JsonSchema;
  receipt: JsonSchema;
}

interface CatalogWorker {
  input: JsonSchema;
  output: JsonSchema;
  /** The model that it runs on, where it declares one. */
  model: string | null;
}

export interface Catalog {
  /** The colony's name. The first release did not log it. */
  colony?: string;
  missionInput: JsonSchema;
  actions: Record<string, CatalogAction>;
  facts: Record<string, { input: JsonSchema; output: JsonSchema }>;
  workers: Record<string, CatalogWorker>;
  verifiers: Record<
    string,
    { model: string | null; catches?: number | undefined; wronglyRefuses?: number | undefined }
  >;
}
