// A JSON value on the command line: the text itself, @FILE, or - for standard input.
import { readFileSync } from "node:fs";
import { InputError, messageOf } from "../schemas/errors.ts";
import type { Json } from "../schemas/json.ts";

export async function jsonArgument(name: string, given: string): Promise<Json> {
  const { parse } = await import("../schemas/json.ts");
  const file = given === "-" ? 0 : given.startsWith("@") ? given.slice(1) : undefined;
  try {
    return parse(file === undefined ? given : decode(readFileSync(file)));
  } catch (error) {
    throw new InputError(`${file || name}: it cannot be read as JSON: ${messageOf(error)}`);
  }
}

function decode(bytes: Buffer): string {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}
