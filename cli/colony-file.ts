// Loads a colony from a TypeScript or JavaScript file, whether or not its project has installed pawl and zod.
import { Console } from "node:console";
import { mkdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, extname, join } from "node:path";
import { catchStrays } from "../infra/async/strays.ts";
import { decodeText } from "../infra/files/text.ts";
import { redact } from "../infra/secrets/redact.ts";
import { InputError, messageOf } from "../schemas/errors.ts";
import type { Colony } from "../sdk/define/colony.ts";
import { remark } from "./output/terminal.ts";

export async function loadColony(file: string): Promise<Colony> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new InputError(`${file}: there is no such file.`);
  if (!/^\.[cm]?[jt]s$/.test(extname(file)))
    throw new InputError(`${file}: a colony is a TypeScript or JavaScript file.`);
  const path = realpathSync(file);
  // The compiler would read a letter in another encoding as some other letter, and say nothing.
  decodeText(readFileSync(path), file);
  // Whatever the colony logs must not land among the results.
  globalThis.console = new Console(process.stderr);
  catchStrays((error) => remark(`The colony's code left an error uncaught: ${redact(error.stack ?? error.message)}`));
  const [{ createJiti }, pawl, zod] = await Promise.all([import("jiti"), import("../sdk/index.ts"), import("zod")]);
  const options = { virtualModules: { pawl, zod, "zod/v4": zod }, fsCache: compiledCache() };
  let jiti = createJiti(path, options);
  try {
    jiti = createJiti(path, { ...options, tsconfigPaths: true });
  } catch (error) {
    // A tsconfig often extends a development package, which a production install leaves out.
    remark(`The path aliases of tsconfig.json are not used: ${messageOf(error)}`);
  }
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

/**
 * The compiler's default is a folder in /tmp, where another user could read the colony's code, or leave code for this
 * process to run. Without a home folder to write in, nothing is cached.
 */
function compiledCache(): string | false {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "pawl", "compiled");
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  } catch {
    return false;
  }
}

/** As `:12`, if the error's trace passes through the file. */
function lineIn(path: string, error: unknown): string {
  const [, after = ""] = String((error as Error | undefined)?.stack).split(`/${basename(path)}:`);
  const line = Number.parseInt(after, 10);
  return line > 0 ? `:${line}` : "";
}
