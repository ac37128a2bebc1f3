import { fileURLToPath } from "node:url";
import { type SpawnOptions, startProgram } from "../support/cli.ts";

const inRepository = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Starts a program of this repository as its npm script does, on the built package. */
export function startScript(path: string, args: string[] = [], options: SpawnOptions = {}) {
  const jiti = inRepository("node_modules/jiti/lib/jiti-cli.mjs");
  return startProgram(process.execPath, [jiti, inRepository(path), ...args], options);
}
