// Loads a colony from a TypeScript or JavaScript file.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { createJiti } from "jiti";
import { InputError, messageOf } from "../schemas/errors.ts";
import type { Colony } from "../sdk/colony.ts";

export async function loadColony(file: string): Promise<Colony> {
  const path = resolve(file);
  if (!existsSync(path)) throw new InputError(`${file}: there is no such file.`);
  const jiti = createJiti(import.meta.url, {
    virtualModules: { pawl: await import("../sdk/index.ts"), zod: await import("zod") },
  });
  let loaded: unknown;
  try {
    loaded = await jiti.import(path, { default: true });
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}`, { cause: error });
  }
  if ((loaded as Colony | undefined)?.kind !== "colony")
    throw new InputError(`${file}: its default export must be made by colony().`);
  return loaded as Colony;
}
