// Runs the desk twice on one log: until it dies with an approval open, and from there to the end.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const data = mkdtempSync(join(tmpdir(), "pawl-support-"));
const jiti = fileURLToPath(new URL("lib/jiti-cli.mjs", import.meta.resolve("jiti/package.json")));
const desk = fileURLToPath(new URL("desk.ts", import.meta.url));
const runDesk = (atApproval: "die" | "approve") =>
  spawnSync(process.execPath, [jiti, desk, data, atApproval], { stdio: "inherit" });

let ended = runDesk("die");
if (ended.signal === "SIGKILL") {
  console.log("\n-- The process was killed with SIGKILL. A new one opens the log. --\n");
  ended = runDesk("approve");
}
rmSync(data, { recursive: true });
process.exitCode = ended.status ?? 1;
