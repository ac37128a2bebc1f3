// Records the folder of a new format, once: npm run build && npx jiti test/formats/programs/record.ts
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openDatabase } from "../../../infra/files/sqlite.ts";
import { FORMAT_VERSION } from "../../../schemas/batches.ts";
import { writeKeys } from "../keys.ts";

const pathOf = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const folder = pathOf(`../v${FORMAT_VERSION}`);
const data = join(folder, "data");
const pawl = (...args: string[]) =>
  execFileSync(process.execPath, [pathOf("../../../dist/cli/main.js"), ...args, "--data", data], { encoding: "utf8" });

// This fails if the folder exists, since a released one must never be made again.
mkdirSync(folder);
writeKeys(data);
const killed = spawnSync("npx", ["jiti", pathOf("killed.ts"), data], { stdio: ["ignore", "pipe", "inherit"] });
const { head, rootFingerprint, decisions } = JSON.parse(pawl("audit", "--json"));
pawl("export", "--out", join(folder, "bundle.jsonl"));
const facts = { head, rootFingerprint, decisions, happened: JSON.parse(String(killed.stdout)) };
writeFileSync(join(folder, "facts.json"), `${JSON.stringify(facts, null, 2)}\n`);

for (const name of ["keys", "owner.lock", "owner.pid"]) rmSync(join(data, name), { recursive: true });
for (const name of readdirSync(data, { recursive: true, encoding: "utf8" })) {
  // Closing folds the write-ahead log into the file.
  if (!name.endsWith(".db")) continue;
  const database = openDatabase(join(data, name));
  database.exec("vacuum");
  database.close();
}
