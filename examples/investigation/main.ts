// npm run investigation -- [PHRASE] [FOLDER]
import { mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { open } from "pawl";
import { investigators } from "./colony.ts";
import { Folder } from "./folder.ts";

const [phrase = "evidence", given = fileURLToPath(new URL("../../docs", import.meta.url))] = process.argv.slice(2);
// npm runs a script at the repository's root, and says where the user was.
const root = resolve(process.env.INIT_CWD ?? "", given);
if (!statSync(root, { throwIfNoEntry: false })?.isDirectory() || phrase === "" || phrase.length > 200) {
  console.error(`Give a phrase of 1 to 200 characters, and then a folder. The folder given was ${root}.`);
  process.exit(2);
}

/** A file's text must not steer the terminal. */
const print = (line: string) => console.log(line.replace(/\p{Cc}/gu, " "));

const data = mkdtempSync(join(tmpdir(), "pawl-investigation-"));
const runtime = await open(investigators(new Folder(realpathSync(root))), { data });
const mission = await runtime.start({ phrase });
const { output, reason } = await mission.result();
const { evidence, backlog } = await runtime.records(mission.id, { limit: 10_000 });
await runtime.close();
rmSync(data, { recursive: true });

if (!output) {
  console.error(`The search failed: ${reason}`);
  process.exit(1);
}
const { found, register } = output;
for (const { path, line, count, quote } of found.findings.toSorted((a, b) => b.count - a.count))
  print(`${path}:${line} (1 of ${count}) ${quote.trim()}`);
print("");
for (const { value } of evidence.filter(({ name, value }) => name === "place" && value.includes('"kind":"off-limits"')))
  print(`Left alone: ${value}`);
print(`${found.findings.length} files mention "${phrase}". The search stopped as ${found.stopped}.`);
print(`It took ${found.rounds} of ${backlog.length} leads, in ${register.attempts} attempts.`);
print(`${register.filesRead} files were read, and ${register.failures} attempts failed.`);
