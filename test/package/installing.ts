// Installs the package as a user would, with npm and its registry.
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { startProgram, tempFolder } from "../support/cli.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const TIMEOUT_MS = 600_000;

export async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await startProgram(program, args, { cwd }).ended;
  expect(code, `${program} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** The working tree as a fresh clone would have it: no dist, and no node_modules. */
export async function freshCopy(): Promise<string> {
  const copy = tempFolder();
  const files = (await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split("\0");
  for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(copy, file));
  return copy;
}

/** Installs into an empty folder, and then runs init, run and dev there. Returns the installed command. */
export async function installAndUse(source: string, ...flags: string[]): Promise<string> {
  const cwd = tempFolder({ "package.json": "{}" });
  await run(cwd, "npm", "install", source, ...flags, "--prefer-offline", "--no-audit", "--no-fund");
  const pawl = join(cwd, "node_modules/.bin/pawl");
  await run(cwd, pawl, "init", "desk");
  const desk = join(cwd, "desk");
  expect(await run(desk, pawl, "run", "colony.ts", "--input", "tickets.csv")).toMatch(/1 +done.*2 +waiting.*3 +done/s);
  const script =
    'import { open } from "pawl"; import { openTest } from "pawl/testing"; console.log(typeof open, typeof openTest)';
  await run(desk, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund");
  for (const folder of [cwd, desk])
    expect(await run(folder, process.execPath, "--input-type=module", "--eval", script)).toBe("function function\n");

  const dev = startProgram(pawl, ["dev", "colony.ts", "--port", "0", "--json"], { cwd: desk });
  const { url } = JSON.parse((await dev.printed(/^\{"url".*\n/))[0]);
  const page = await (await fetch(url)).text();
  const assets = [...page.matchAll(/(?:src|href)="([^"#:]+)"/g)].map(([, path]) => new URL(path ?? "", url));
  expect(assets.length).toBeGreaterThan(0);
  for (const asset of assets) expect((await fetch(asset)).status, asset.href).toBe(200);
  expect((await dev.kill("SIGTERM")).code).toBe(0);
  return pawl;
}
