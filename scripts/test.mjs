// `npm test`, from a fresh clone. Arguments go to vitest. The last line is always "N passed, N failed".
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { node, setUp } from "./setup.mjs";

const folder = mkdtempSync(join(tmpdir(), "pawl-report-"));
const report = join(folder, "report.json");
const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${report}`];
const code = setUp() ? node("node_modules/vitest/vitest.mjs", ["run", ...reporters, ...process.argv.slice(2)]) : 1;
const files = existsSync(report) ? JSON.parse(readFileSync(report, "utf8")).testResults : [];
rmSync(folder, { recursive: true });

const count = (file, status) => file.assertionResults.filter((test) => test.status === status).length;
const total = (countIn) => files.reduce((sum, file) => sum + countIn(file), 0);
const passed = total((file) => count(file, "passed"));
// A file that does not load, and a run that breaks outside any test, each count as one failure.
const failedInFiles = total((file) => count(file, "failed") || Number(file.status === "failed"));
const failed = failedInFiles || Number(code !== 0);

console.log(`\n${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
