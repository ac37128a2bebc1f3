// From a path, and a query or body, to the one checked object that a handler gets.
import type { HonoRequest } from "hono";
import type { z } from "zod";
import type { Contract } from "../../../schemas/api/contract.ts";
import { GatewayError } from "../../../schemas/api/errors.ts";
import { isJsonObject, type Json } from "../../../schemas/values/json.ts";
import { validate } from "../../../schemas/values/validation.ts";
import { readJson } from "./body.ts";

export async function readRequest({ method, request: schema }: Contract, request: HonoRequest): Promise<unknown> {
  const given = (method === "GET" ? queryOf(schema, request) : await readJson(request.raw)) as Json;
  if (!isJsonObject(given)) throw new GatewayError("invalid_request", "The body must be a JSON object.");
  const parameters: Record<string, string> = request.param();
  const twice = Object.keys(parameters).find((name) => name in given);
  if (twice) throw new GatewayError("invalid_request", `${twice}: it belongs in the path alone`);
  const checked = validate(schema, { ...given, ...parameters });
  if (!checked.ok) throw new GatewayError("invalid_request", checked.problem);
  return checked.value;
}

/** An empty parameter counts as absent, as a form sends it. */
function queryOf(schema: z.ZodObject, request: HonoRequest): object {
  const given = Object.entries(request.query()).filter(([, text]) => text !== "");
  const isNumber = (name: string, text: string) =>
    /^-?\d{1,15}$/.test(text) && Object.hasOwn(schema.shape, name) && !schema.shape[name].safeParse(text).success;
  return Object.fromEntries(given.map(([name, text]) => [name, isNumber(name, text) ? Number(text) : text]));
}
