import type { Json } from "../values/json.ts";

/** Settings that only one provider has, under its name: `{ openai: { reasoningEffort: "low" } }`. */
export type ProviderOptions = Record<string, Record<string, Json | undefined>>;

/** A model of the AI SDK, or its id. */
export type Model = string | { readonly modelId: string };

/** The provider is left out: one model has the same blind spots whoever serves it. */
export function modelName(model: Model | undefined): string | null {
  const id = typeof model === "string" ? model : model?.modelId;
  return id?.split("/").at(-1)?.toLowerCase().slice(0, 200) ?? null;
}

/** A worker that may use several models is on record with all of them. */
export function modelNames(models: Model[]): string {
  return [...new Set(models.map(modelName))].join(" ");
}

/** A model that both use, if there is one. */
export function sharedModel(names: string | null, others: string | null): string | undefined {
  return names?.split(" ").find((name) => others?.split(" ").includes(name));
}
