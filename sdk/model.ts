import { z } from "zod";

export { type Model, modelName } from "../schemas/models.ts";

export const ModelShape = z.union([z.string(), z.looseObject({ modelId: z.string() })]);
