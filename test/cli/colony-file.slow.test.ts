import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { pawl, tempFolder } from "../support/cli.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const COLONY = `colony({
  name: "echo",
  workers: [worker({ name: "echo", input: z.object({ n: z.int() }), run: ({ n }) => (console.log("thinking"), n) })],
  policy: "policy.yaml",
})`;
const ESM = `import { colony, worker } from "pawl";\nimport { z } from "zod";\nexport default ${COLONY};`;
const CJS = `const { colony, worker } = require("pawl");\nconst { z } = require("zod");\nmodule.exports = ${COLONY};`;

test.for([
  { file: "colony.ts", source: `enum Unused { A }\nawait 0;\n${ESM}`, type: "commonjs", installed: true },
  { file: "colony.js", source: ESM, type: "module", installed: true },
  { file: "colony.js", source: CJS, type: "commonjs", installed: true },
  { file: "colony.js", source: ESM, type: undefined, installed: false },
  { file: "colony.mjs", source: ESM, type: undefined, installed: false },
  { file: "colony.cjs", source: CJS, type: "module", installed: false },
])("$file runs from another folder, in a project of type $type, with pawl installed: $installed", async (project) => {
  const cwd = tempFolder({
    [`my app/${project.file}`]: project.source,
    "my app/policy.yaml": "actions: {}\n",
    ...(project.type && { "my app/package.json": JSON.stringify({ type: project.type }) }),
  });
  if (project.installed) {
    mkdirSync(join(cwd, "my app/node_modules"));
    symlinkSync(ROOT, join(cwd, "my app/node_modules/pawl"));
    symlinkSync(join(ROOT, "node_modules/zod"), join(cwd, "my app/node_modules/zod"));
  }
  const ended = await pawl(["run", `my app/${project.file}`, "--input", "-", "--json"], { cwd, stdin: '{"n":7}' });
  expect(ended.stderr).toContain("thinking");
  expect(ended.lines).toMatchObject([{ status: "done", output: 7 }]);
});

test.for([
  ["const a = 1;\nconst = 2;", /colony\.ts.*Unexpected token.*colony\.ts:2:/s],
  ['import { worker } from "pawl";\n\nworker({ name: "x" });', /colony\.ts:3: .*worker/],
  ["export const other = 1;", /default export must be made by colony/],
] as const)("a faulty colony exits with 2, and names the place: %j", async ([source, message]) => {
  const { code, stderr } = await pawl(["policy", "check", "colony.ts"], { cwd: tempFolder({ "colony.ts": source }) });
  expect(code).toBe(2);
  expect(stderr).toMatch(message);
});

const run = (cwd: string, ...args: string[]) =>
  pawl(["run", "app/colony.ts", "--input", "-", "--json", ...args], { cwd, stdin: '{"n":7}', env: { KEPT: "outer" } });

const answering = (expression: string, imports = "") => `${imports}
import { colony, worker } from "pawl";
import { z } from "zod";
const echo = worker({ name: "echo", input: z.object({ n: z.int() }), run: () => ${expression} });
export default colony({ name: "echo", workers: [echo], policy: { actions: {} } });`;

test("a colony imports through its project's tsconfig path aliases", async () => {
  const cwd = tempFolder({
    "base.json": '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
    "tsconfig.json": '{ // as editors allow\n "extends": "./base.json", }',
    "lib/fee.ts": 'export { fee } from "@/rates";',
    "lib/rates.ts": "export const fee: number = 30;",
    "app/colony.ts": answering("fee", 'import { fee } from "@/fee";'),
  });
  expect((await run(cwd)).lines).toMatchObject([{ output: 30 }]);
});

test("a tsconfig that cannot be resolved does not stop a colony that needs no alias", async () => {
  const cwd = tempFolder({ "tsconfig.json": '{ "extends": "not-installed/base" }', "app/colony.ts": answering("1") });
  expect((await run(cwd)).lines).toMatchObject([{ output: 1 }]);
});

test("a colony saved as Windows-1252 is refused, with its line", async () => {
  const cwd = tempFolder({ "app/colony.ts": Buffer.from(answering('"Zürich"'), "latin1") });
  expect(await run(cwd)).toMatchObject({ code: 2, stderr: expect.stringContaining("app/colony.ts:4") });
});

test("--env-file sets Pawl's flags and the colony's variables; a later file and the environment win", async () => {
  const cwd = tempFolder({
    ".env": '\ufeffPAWL_DATA=stored\r\nPAWL_BROKERS=\r\nCITY="Łódź"\r\nKEPT=file\r\nTIER=first\r\n',
    ".env.local": "export TIER=second # a comment\n",
    "app/colony.ts": answering("[process.env.CITY, process.env.KEPT, process.env.TIER]"),
  });
  const { lines } = await run(cwd, "--env-file", ".env", "--env-file=.env.local");
  expect(lines).toMatchObject([{ output: ["Łódź", "outer", "second"] }]);
  expect(existsSync(join(cwd, "stored/log.db"))).toBe(true);
});
