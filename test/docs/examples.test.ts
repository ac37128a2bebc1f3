import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Place, type Problem } from "../../services/council/policy/load/place.ts";
import { Source } from "../../services/council/policy/load/source.ts";
import { readStructure } from "../../services/council/policy/load/structure.ts";
import { startProgram, tempFolder } from "../support/cli.ts";
import { blocksOf, ROOT } from "./pages.ts";

/** One process runs them all, and must then end by itself: an example that leaves something open fails by time-out. */
const RUNNER = `
for (const file of process.argv.slice(2)) {
  await import(\`./\${file}.mjs\`).catch((error) => {
    console.error(file, error);
    process.exit(1);
  });
  console.log("ran", file);
}`;

/** A user's project, in which the built package is installed. */
function projectWith(files: Record<string, string>): string {
  const compilerOptions = { strict: true, target: "ES2023", module: "NodeNext", types: ["node"], skipLibCheck: true };
  const folder = tempFolder({ ...files, "run.mjs": RUNNER, "tsconfig.json": JSON.stringify({ compilerOptions }) });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/pawl"), "junction");
  for (const name of readdirSync(join(ROOT, "node_modules")).filter((entry) => !entry.startsWith("."))) {
    symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name), "junction");
  }
  return folder;
}

test("every TypeScript example compiles against the built package, and runs to its end", async () => {
  // Blank lines in front make an error's line number that of the page.
  const modules = blocksOf("ts", "typescript").map(({ place, line, text }) => ({
    name: place.replace(/\W+/g, "-"),
    source: "\n".repeat(line) + text,
  }));
  expect(modules.length).toBeGreaterThan(0);
  const cwd = projectWith(Object.fromEntries(modules.map(({ name, source }) => [`${name}.mts`, source])));
  const node = (...args: string[]) => startProgram(process.execPath, args, { cwd, env: { TMPDIR: cwd } }).ended;

  expect(await node("node_modules/typescript/bin/tsc")).toMatchObject({ stdout: "", code: 0 });
  const { code, stdout, stderr } = await node("run.mjs", ...modules.map(({ name }) => name));
  expect(code, stderr).toBe(0);
  for (const { name } of modules) expect(stdout).toContain(`ran ${name}\n`);
}, 180_000);

// YAML of another kind, or a part of a policy, is marked `yaml fragment`.
test.for(blocksOf("yaml"))("the policy at $place has the policy's format", ({ place, text }) => {
  const problems: Problem[] = [];
  readStructure(new Source(text, place).value, new Place(problems));
  expect(problems).toEqual([]);
});
