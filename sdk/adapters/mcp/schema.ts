// Checks a tool's arguments against its JSON Schema, in the dialect that the schema is written in.
import { Ajv, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { z } from "zod";
import { messageOf } from "../../../schemas/errors.ts";
import type { JsonObject } from "../../../schemas/values/json.ts";

const DIALECTS = [
  { uri: /json-schema\.org\/(draft\/2020-12\/)?schema#?$/, Validator: Ajv2020 },
  { uri: /json-schema\.org\/draft\/2019-09\/schema#?$/, Validator: Ajv2019 },
  { uri: /json-schema\.org\/draft-0[467]\/schema#?$/, Validator: Ajv },
];

/**
 * A zod schema that checks against a JSON Schema and gives the policy its types. Unlike `z.fromJSONSchema`, it takes
 * conditions and negations, and fills in no default: the server gets exactly what the model wrote.
 */
export function zodOf(schema: object): z.ZodType<JsonObject, JsonObject> {
  const { id: _, ...described } = schema as JsonObject;
  let validator: ValidateFunction | undefined;
  const checked = z.unknown().superRefine((value, context) => {
    try {
      validator ??= compile(described);
    } catch (error) {
      context.addIssue({ code: "custom", message: `the tool's input schema cannot be used: ${messageOf(error)}` });
      return;
    }
    if (validator(value)) return;
    const problems = (validator.errors ?? []).map(({ instancePath, message }) => `input${instancePath} ${message}`);
    context.addIssue({ code: "custom", message: problems.join(", ") });
  });
  return checked.meta(described) as z.ZodType<JsonObject, JsonObject>;
}

/** `$async` is left out because ajv would then answer with a promise, which would pass for "valid". */
function compile({ $schema, $async: _, ...schema }: JsonObject): ValidateFunction {
  if ($schema !== undefined) {
    const dialect = DIALECTS.find(({ uri }) => uri.test(String($schema)));
    if (!dialect) throw new Error(`its dialect, ${JSON.stringify($schema)}, is not known`);
    return compileWith(dialect.Validator, schema);
  }
  try {
    return compileWith(Ajv2020, schema);
  } catch {
    // MCP's default is 2020-12. Older servers write tuples as `items: [...]`, which has a meaning only in earlier drafts.
    return compileWith(Ajv2019, schema);
  }
}

function compileWith(Validator: (typeof DIALECTS)[number]["Validator"], schema: JsonObject): ValidateFunction {
  const ajv = new Validator({ strict: false, validateSchema: false, allErrors: true, logger: false });
  formats.default(ajv);
  return ajv.compile(schema);
}
