// Copies every applied effect of any colony into a SQLite table that a report can query.
import { DatabaseSync } from "@photostructure/sqlite"; // node:sqlite, for Node 20 too
import { consumer } from "pawl";

const [data = ".pawl", file = "effects.db"] = process.argv.slice(2);
const database = new DatabaseSync(file);
database.exec(
  "create table if not exists effects (id text primary key, at text, mission text, key text, receipt text)",
);
// An event can come twice after a crash. Its id makes the second insert do nothing.
const insert = database.prepare("insert or ignore into effects values (?, ?, ?, ?, ?)");

const warehouse = consumer({
  name: "warehouse",
  topics: ["effects"],
  async handle(event, { id, at, load }) {
    if (event.type !== "EffectApplied") return;
    insert.run(id, at.toISOString(), event.mission, event.key, JSON.stringify(await load(event.receipt)));
  },
});

const running = await warehouse.start({ data });
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => running.close());
await running.catchUp();
console.log(
  `${file} holds ${database.prepare("select count(*) as count from effects").get().count} effects, and follows the log.`,
);
if (await running.stopped) process.exitCode = 1;
database.close();
