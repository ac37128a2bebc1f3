// Installs the package as a user would, with npm and its registry. One thing is spared: better-sqlite3 is offered this
// checkout's binding as a prebuilt one, because compiling it takes minutes where it cannot be downloaded.
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { startProgram, tempFolder } from "../support/cli.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SQLITE = join(ROOT, "node_modules/better-sqlite3");
const TIMEOUT_MS = 600_000;

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await startProgram(program, args, { cwd }).ended;
  expect(code, `${program} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** The working tree as a fresh clone would have it: no dist, and no node_modules. */
async function freshCopy(): Promise<string> {
  const copy = tempFolder();
  const files = (await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split("\0");
  for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(copy, file));
  return copy;
}

/** A folder with the archive that better-sqlite3's installer would otherwise download. */
async function prebuiltBinding(): Promise<string> {
  const folder = tempFolder();
  const { version } = JSON.parse(readFileSync(join(SQLITE, "package.json"), "utf8"));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await run(SQLITE, "tar", "-czf", join(folder, name), "build/Release/better_sqlite3.node");
  return folder;
}

/** Installs into an empty folder, and then runs init, run and dev there. Returns the installed command. */
async function installAndUse(source: string): Promise<string> {
  const cwd = tempFolder({ "package.json": "{}" });
  const prebuilds = `npm_config_better_sqlite3_local_prebuilds=${await prebuiltBinding()}`;
  await run(cwd, "env", prebuilds, "npm", "install", source, "--prefer-offline", "--no-audit", "--no-fund");
  const pawl = join(cwd, "node_modules/.bin/pawl");
  await run(cwd, pawl, "init", "desk");
  const desk = join(cwd, "desk");
  expect(await run(desk, pawl, "run", "colony.ts", "--input", "tickets.csv")).toMatch(/1 +done.*2 +waiting.*3 +done/s);
  const script =
    'import { open } from "pawl"; import { openTest } from "pawl/testing"; console.log(typeof open, typeof openTest)';
  expect(await run(cwd, process.execPath, "--input-type=module", "--eval", script)).toBe("function function\n");

  const dev = startProgram(pawl, ["dev", "colony.ts", "--port", "0", "--json"], { cwd: desk });
  const { url } = JSON.parse((await dev.printed(/^\{"url".*\n/))[0]);
  const page = await (await fetch(url)).text();
  const assets = [...page.matchAll(/(?:src|href)="([^"#:]+)"/g)].map(([, path]) => new URL(path ?? "", url));
  expect(assets.length).toBeGreaterThan(0);
  for (const asset of assets) expect((await fetch(asset)).status, asset.href).toBe(200);
  expect((await dev.kill("SIGTERM")).code).toBe(0);
  return pawl;
}

test("the packed tarball installs, and runs init, run, dev and the demo", { timeout: TIMEOUT_MS }, async () => {
  // In a copy, because packing builds, and other tests are running dist.
  const copy = await freshCopy();
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  const tarball = (await run(copy, "npm", "pack", "--silent")).trim().split("\n").at(-1) ?? "";
  const pawl = await installAndUse(join(copy, tarball));
  const data = tempFolder();
  expect(JSON.parse(await run(data, pawl, "demo", "--json", "--data", data))).toMatchObject({ ok: true, paid: 4 });
});

test("a git URL builds as it installs, and runs init, run and dev", { timeout: TIMEOUT_MS }, async () => {
  const copy = await freshCopy();
  await run(copy, "git", "init", "--quiet");
  await run(copy, "git", "add", "--all");
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  await run(copy, "git", ...author, "commit", "--quiet", "--no-verify", "--message", "A copy");
  await installAndUse(`git+${pathToFileURL(copy)}`);
});

test("npm test ends with its totals, counts a file that does not load, and fails if any test does", async () => {
  const cwd = tempFolder({
    "package.json": JSON.stringify({ type: "module", scripts: { build: "node --eval 0" } }),
    "package-lock.json": readFileSync(join(ROOT, "package-lock.json")),
    "good.test.js": 'import { test } from "vitest"; test("a", () => {}); test("b", () => {}); test.skip("c");',
  });
  cpSync(join(ROOT, "scripts"), join(cwd, "scripts"), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(cwd, "node_modules"));
  const npmTest = () => startProgram(process.execPath, ["scripts/test.mjs", "--maxWorkers=1"], { cwd }).ended;
  expect(await npmTest()).toMatchObject({ code: 0, stdout: expect.stringMatching(/\n2 passed, 0 failed\n$/) });
  writeFileSync(join(cwd, "bad.test.js"), 'import { test } from "vitest"; test("d", () => Promise.reject());');
  writeFileSync(join(cwd, "broken.test.js"), "this is not JavaScript");
  expect(await npmTest()).toMatchObject({ code: 1, stdout: expect.stringMatching(/\n2 passed, 2 failed\n$/) });
});
