import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startProgram, tempFolder } from "../support/cli.ts";
import { freshCopy, installAndUse, ROOT, run, TIMEOUT_MS } from "./installing.ts";

test("the packed tarball installs with no script, and runs init, run, dev and the demo", {
  timeout: TIMEOUT_MS,
}, async () => {
  // Packing would build again, while other tests are running dist. `npm run test:git` covers that build.
  const copy = await freshCopy();
  cpSync(join(ROOT, "dist"), join(copy, "dist"), { recursive: true });
  rmSync(join(copy, "rolldown.config.mjs"));
  const tarball = (await run(copy, "npm", "pack", "--silent")).trim().split("\n").at(-1) ?? "";
  await run(copy, join(ROOT, "node_modules/.bin/publint"), "run", tarball, "--strict");
  const pawl = await installAndUse(join(copy, tarball), "--ignore-scripts");
  const data = tempFolder();
  expect(JSON.parse(await run(data, pawl, "demo", "--json", "--data", data))).toMatchObject({ ok: true, paid: 4 });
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
