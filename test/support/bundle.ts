// A program that imports Pawl's source starts in a fraction of the time once it is one file of JavaScript.
import { basename, isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

/** Returns the path of the bundle. It is within the package, so that it finds its dependencies. */
export async function bundled(program: URL): Promise<string> {
  const input = fileURLToPath(program);
  const name = `${basename(input, ".ts")}-${process.env.VITEST_POOL_ID}.mjs`;
  const file = fileURLToPath(new URL(`../../node_modules/.cache/programs/${name}`, import.meta.url));
  const external = (id: string) => !id.startsWith(".") && !isAbsolute(id);
  await build({ input, platform: "node", external, logLevel: "silent", output: { file, codeSplitting: false } });
  return file;
}
