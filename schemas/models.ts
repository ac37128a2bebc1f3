/** A model of the AI SDK, or its id. */
export type Model = string | { readonly modelId: string };

/** The provider is left out: one model has the same blind spots whoever serves it. */
export function modelName(model: Model | undefined): string | null {
  const id = typeof model === "string" ? model : model?.modelId;
  return id?.split("/").at(-1)?.toLowerCase().slice(0, 200) ?? null;
}
