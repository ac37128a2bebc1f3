// Bundles the simulation with the source that it runs. That is where a bug is planted, so no shipped file has a switch.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { rolldown } from "rolldown";

export type Simulation = typeof import("./simulate.ts");

/** Replaces one piece of a source file. */
export interface Edit {
  file: string;
  from: string;
  to: string;
}

/** Each does the same as what it replaces, or says how it differs, and takes less time. */
const STAND_INS = [
  { file: "signatures.ts", of: /^node:crypto$/, within: "infra/keys" },
  { file: "reading.ts", of: /\/(codec|seal)\.ts$/, within: "infra" },
  { file: "disk.ts", of: /\/store\.ts$/, within: "reports/audit" },
];

const pathOf = (file: string) => fileURLToPath(new URL(`../../${file}`, import.meta.url));
/** Node's own loader. The test runner's would slow every call into a dependency. */
const loadNatively = createRequire(import.meta.url);

export async function loadSimulation(edit?: Edit): Promise<Simulation> {
  let edited = false;
  const bundle = await rolldown({
    input: pathOf("test/simulation/simulate.ts"),
    platform: "node",
    logLevel: "silent",
    plugins: [
      {
        name: "simulation",
        resolveId(source, importer = "") {
          const standIn = STAND_INS.find(({ of, within }) => of.test(source) && importer.startsWith(pathOf(within)));
          if (standIn) return pathOf(`test/simulation/${standIn.file}`);
          return importer === "" || source.startsWith(".") ? null : { id: source, external: true };
        },
        transform(code, path) {
          // The simulated tasks are short, and would never be suspended.
          if (path === pathOf("services/worker/attempt.ts")) return code.replace(/(WORTH_SUSPENDING =) \d+/, "$1 2");
          if (!edit || path !== pathOf(edit.file) || code.split(edit.from).length !== 2) return null;
          edited = true;
          return code.replace(edit.from, () => edit.to);
        },
      },
    ],
  });
  // Within the package, so that the bundle finds its dependencies.
  mkdirSync(pathOf("node_modules/.cache"), { recursive: true });
  const folder = mkdtempSync(pathOf("node_modules/.cache/simulation-"));
  try {
    await bundle.write({ dir: folder, entryFileNames: "simulate.mjs", codeSplitting: false });
    if (edit && !edited) throw new Error(`${edit.file} no longer holds exactly one: ${edit.from}`);
    return loadNatively(join(folder, "simulate.mjs"));
  } finally {
    await bundle.close();
    rmSync(folder, { recursive: true });
  }
}
