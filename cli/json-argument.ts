// A JSON value on the command line: the text itself, @FILE, or - for standard input.
import { readFileSync } from "node:fs";
import { InputError, messageOf } from "../schemas/errors.ts";
import { type Json, parse } from "../schemas/json.ts";

export async function jsonArgument(name: string, given: string): Promise<Json> {
  const { parseJson } = await import("./input/json/parse.ts");
  const file = given === "-" ? 0 : given.startsWith("@") ? given.slice(1) : undefined;
  try {
    const text = file === undefined ? given : decode(readFileSync(file));
    // JSON.parse alone would take the last of two equal keys.
    const checked = parseJson(text);
    if ("cause" in checked) throw new InputError(checked.cause);
    return parse(text);
  } catch (error) {
    throw new InputError(`${file || name}: ${messageOf(error)}`);
  }
}

function decode(bytes: Buffer): string {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}
