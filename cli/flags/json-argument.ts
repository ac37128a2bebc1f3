// A JSON value on the command line: the text itself, @FILE, or - for standard input.
import { readFileSync } from "node:fs";
import { decodeText } from "../../infra/files/text.ts";
import { InputError, messageOf } from "../../schemas/errors.ts";
import { type Json, parse } from "../../schemas/values/json.ts";

export async function jsonArgument(name: string, given: string): Promise<Json> {
  const { parseJson } = await import("../input/json/parse.ts");
  const file = given === "-" ? 0 : given.startsWith("@") ? given.slice(1) : undefined;
  const source = file || name;
  const text = file === undefined ? given : decodeText(readBytes(file, source), source);
  // JSON.parse alone would take the last of two equal keys.
  const checked = parseJson(text);
  if ("cause" in checked) throw new InputError(`${source}: ${checked.cause}`);
  return parse(text);
}

function readBytes(file: string | 0, source: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new InputError(`${source}: ${messageOf(error)}`);
  }
}
