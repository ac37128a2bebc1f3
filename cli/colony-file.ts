// Loads a colony from a TypeScript or JavaScript file, whether or not its project has installed pawl and zod.
import { Console } from "node:console";
import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, extname, join } from "node:path";
import { InputError, messageOf } from "../schemas/errors.ts";
import type { Colony } from "../sdk/colony.ts";

export async function loadColony(file: string): Promise<Colony> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new InputError(`${file}: there is no such file.`);
  if (!/^\.[cm]?[jt]s$/.test(extname(file)))
    throw new InputError(`${file}: a colony is a TypeScript or JavaScript file.`);
  const path = realpathSync(file);
  // Whatever the colony logs must not land among the results.
  globalThis.console = new Console(process.stderr);
  const [{ createJiti }, pawl, zod] = await Promise.all([import("jiti"), import("../sdk/index.ts"), import("zod")]);
  const jiti = createJiti(import.meta.url, {
    virtualModules: { pawl, zod, "zod/v4": zod },
    // The default is a folder in /tmp, where another user could leave code for this process to run.
    fsCache: join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "pawl", "compiled"),
  });
  let loaded: { kind?: unknown; default?: { kind?: unknown } } | undefined;
  try {
    loaded = await jiti.import(path, { default: true });
  } catch (error) {
    const cause = messageOf(error).replace(/\nRequire stack:.*/s, "");
    throw new InputError(`${file}${lineIn(path, error)}: ${cause}`, { cause: error });
  }
  // CommonJS that a compiler wrote has its default export one level down.
  const colony = [loaded, loaded?.default].find((exported) => exported?.kind === "colony");
  if (!colony) throw new InputError(`${file}: its default export must be made by colony().`);
  return colony as Colony;
}

/** As `:12`, if the error's trace passes through the file. */
function lineIn(path: string, error: unknown): string {
  const [, after = ""] = String((error as Error | undefined)?.stack).split(`/${basename(path)}:`);
  const line = Number.parseInt(after, 10);
  return line > 0 ? `:${line}` : "";
}
