import { z } from "zod";
import type { Message } from "../../schemas/definitions/workers.ts";
import type { Stored } from "../../schemas/values/json.ts";
import { check, PartName, Schema } from "./checks.ts";

const Shape = z.strictObject({ name: PartName, payload: Schema });

/**
 * Something from outside that a plan can wait for. `runtime.send` delivers it.
 *
 * @example
 * const said = message({ name: "said", payload: z.object({ text: z.string() }) });
 */
export function message<Payload extends z.ZodType>(definition: {
  name: string;
  payload: Payload;
}): Message<z.input<Payload>, Stored<z.output<Payload>>> {
  check("message", Shape, definition);
  return { kind: "message", ...definition } as Message<z.input<Payload>, Stored<z.output<Payload>>>;
}
