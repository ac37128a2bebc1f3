import { rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { openDatabase } from "../../../infra/files/sqlite.ts";
import { startProgram, tempFolder } from "../../support/cli.ts";
import { openShop } from "./shop.ts";

test("the example's table holds each effect once, even when every event comes again", async () => {
  const [data, file] = [tempFolder(), join(tempFolder(), "effects.db")];
  const { shipAll } = await openShop({ data });
  const example = fileURLToPath(new URL("../../../examples/consumer/main.ts", import.meta.url));
  async function copy() {
    const program = startProgram(process.execPath, ["--import", "jiti/register", example, data, file]);
    await program.printed(/follows the log/);
    expect(await program.kill("SIGTERM")).toMatchObject({ code: 0 });
  }

  await shipAll("a", "b");
  await copy();
  rmSync(join(data, "consumers"), { recursive: true });
  await shipAll("c");
  await copy();
  const database = openDatabase(file);
  expect(
    database
      .prepare("select receipt from effects order by at")
      .all()
      .map((row) => row.receipt),
  ).toEqual(['"a"', '"b"', '"c"']);
  database.close();
}, 120_000);
