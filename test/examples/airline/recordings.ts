// A small data folder in the form of tau-bench's, about the world of world.ts.
import type { Write } from "../../../examples/airline/dataset.ts";
import { tempFolder } from "../../support/cli.ts";
import { book, cancel, database } from "./world.ts";

const done = (write: Write) => ({ ...write, write: true });
const failed = (write: Write) => ({ ...done(write), error: "Error: no" });
const read = { name: "get_user_details", arguments: { user_id: "ada" }, write: false };
const extraArgument = { name: "cancel_reservation", arguments: { reservation_id: "FRESH", reason: "ill" } };
const trace = (run: string, task_id: number, calls: object[]) => ({ id: `${run}/${task_id}`, run, task_id, calls });

const FILES = {
  "tasks.jsonl": [
    { task_id: 0, user_id: "ada", writes: [cancel("FRESH")] },
    { task_id: 1, user_id: "ada", writes: [cancel("STALE")], corrected_in: ["9"] },
  ],
  "tasks_corrected.jsonl": [{ task_id: "9", writes: [cancel("BOBS"), cancel("FRESH")] }],
  "traces.jsonl": [
    trace("big", 0, [read, failed(extraArgument), failed(cancel("NONE")), done(cancel("FRESH"))]),
    trace("big", 0, [done(cancel("FRESH")), done(book({ card: 50, spare: 50 })), done(cancel("HATHAT"))]),
    trace("big", 1, [done(cancel("STALE"))]),
    trace("big", 1, [done(cancel("OFF"))]),
    trace("small", 0, []),
  ],
};

export function dataFolder(): string {
  const lines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
  const files = Object.entries(FILES).map(([name, rows]) => [`airline/${name}`, lines(rows)]);
  return tempFolder({ "airline/db.json": JSON.stringify(database), ...Object.fromEntries(files) });
}
