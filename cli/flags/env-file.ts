// `--env-file`: reads variables from a file, for Pawl's own flags and for the colony's code.
import { readFileSync } from "node:fs";
import { parseArgs, parseEnv } from "node:util";
import { decodeText } from "../../infra/files/text.ts";
import { InputError, messageOf } from "../../schemas/errors.ts";

/**
 * Runs before the commands are defined, because their flags take defaults from the environment.
 * As with Node's flag of the same name, a later file wins over an earlier one, and the real environment over both.
 */
export function loadEnvFiles(args: string[]): void {
  const { values } = parseArgs({ args, options: { "env-file": { type: "string", multiple: true } }, strict: false });
  const files = (values["env-file"] ?? []).filter((file) => typeof file === "string");
  for (const file of files.reverse()) {
    for (const [name, value] of Object.entries(parseEnv(decodeText(read(file), file)))) process.env[name] ||= value;
  }
}

function read(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new InputError(`--env-file ${file}: it cannot be read: ${messageOf(error)}`);
  }
}
