import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startProgram } from "../support/cli.ts";
import { projectWith } from "../support/project.ts";

test("the built package's types promise what the runtime delivers, and no more", async () => {
  const cwd = projectWith({ "types.mts": readFileSync(new URL("programs/types.ts", import.meta.url), "utf8") });
  const { stdout, code } = await startProgram(process.execPath, ["node_modules/typescript/bin/tsc"], { cwd }).ended;
  expect({ stdout, code }).toEqual({ stdout: "", code: 0 });
});
