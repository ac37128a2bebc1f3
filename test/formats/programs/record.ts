// Records the folder of a new format, once: npm run build && npx jiti test/formats/programs/record.ts
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openDatabase } from "../../../infra/files/sqlite.ts";
import { FORMAT_VERSION } from "../../../schemas/batches.ts";
import { attach, openEnvironment } from "../../../sdk/runtime/connect.ts";
import { digestOfSchemas } from "../frozen.ts";
import "./past.ts";
import { writeKeys } from "../keys.ts";

const pathOf = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const format = pathOf(`../v${FORMAT_VERSION}`);

// This fails if the folder exists, since a released one must never be made again.
mkdirSync(format);
writeFileSync(join(format, "schemas.sha256"), `${digestOfSchemas(FORMAT_VERSION)}\n`);
await record("killed.ts", format);
await record("killed-office.ts", join(format, "office"));
await record("killed-chat.ts", join(format, "chat"));

async function record(program: string, folder: string): Promise<void> {
  const data = join(folder, "data");
  const pawl = (...args: string[]) =>
    execFileSync(process.execPath, [pathOf("../../../dist/cli/main.js"), ...args, "--data", data], {
      encoding: "utf8",
    });

  writeKeys(data);
  // A program would take these keys for the remains of a lost log, and found none.
  const { hub } = await attach(await openEnvironment({ data }, "owner"), 1);
  hub.stop();
  await hub.log.close();
  const killed = spawnSync("npx", ["jiti", pathOf(program), data], { stdio: ["ignore", "pipe", "inherit"] });
  const { head, rootFingerprint, decisions } = JSON.parse(pawl("audit", "--json"));
  pawl("export", "--out", join(folder, "bundle.jsonl"));
  const facts = { head, rootFingerprint, decisions, happened: JSON.parse(String(killed.stdout)) };
  writeFileSync(join(folder, "facts.json"), `${JSON.stringify(facts, null, 2)}\n`);

  for (const name of ["keys", "owner.lock", "owner.pid"]) rmSync(join(data, name), { recursive: true });
  for (const name of readdirSync(data, { recursive: true, encoding: "utf8" })) {
    if (name.endsWith(".gitignore")) rmSync(join(data, name));
    // Closing folds the write-ahead log into the file.
    if (!name.endsWith(".db")) continue;
    const database = openDatabase(join(data, name));
    database.exec("vacuum");
    database.close();
  }
}
