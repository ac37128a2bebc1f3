import { z } from "zod";
import type { Subject, Verifier, Vote } from "../schemas/definitions.ts";
import { Callback, check, PartName } from "./checks.ts";
import { type Model, ModelShape, modelName } from "./model.ts";

export interface VerifierDefinition {
  name: string;
  /** Leave it out to name a verifier that runs elsewhere, under its own key. If it throws, it has not approved. */
  check?(subject: Subject, context: { signal: AbortSignal }): Vote | PromiseLike<Vote>;
  /** The model that `check` asks, if any. */
  model?: Model;
}

const Shape = z.strictObject({ name: PartName, check: Callback.optional(), model: ModelShape.optional() });

/**
 * An independent opinion of a proposal. The policy's `verify` says which proposals it sees, and how its vote counts.
 *
 * @example
 * const fraud = verifier({
 *   name: "fraud",
 *   check: async ({ value }) => ({ approve: (await risk.score(value)) < 0.8, reason: "the risk score is high" }),
 * });
 */
export function verifier(definition: VerifierDefinition): Verifier {
  check("verifier", Shape, definition);
  return { kind: "verifier", name: definition.name, model: modelName(definition.model), check: definition.check };
}
