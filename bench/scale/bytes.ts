// Where a log's bytes are: in which events, and how many in the entries and seals around them.

import { join } from "node:path";
import { openDatabase } from "../../infra/files/sqlite.ts";
import { fromStored } from "../../infra/log/embedded/deflation.ts";
import { decode, encode } from "../../infra/stream/codec.ts";
import { FORMAT_VERSION } from "../../schemas/batches.ts";

/** What the records take before compression, by the type of event. */
export function bytesByEvent(data: string): Record<string, number> {
  const bytes: Record<string, number> = {};
  const add = (name: string, length: number) => {
    bytes[name] = (bytes[name] ?? 0) + length;
  };
  const log = openDatabase(join(data, "log.db"));
  for (const row of log.prepare("select * from records").iterate()) {
    const body = Buffer.from(fromStored(row));
    add("seals and entries", row.seal.length + body.length);
    for (const entry of decode(row.topic, FORMAT_VERSION, body).entries) {
      if (!("events" in entry)) continue;
      const sizeWith = (events: typeof entry.events) => encode(row.topic, { entries: [{ ...entry, events }] }).length;
      for (const event of entry.events) {
        const length = sizeWith([event]) - sizeWith([]);
        add(event.type, length);
        add("seals and entries", -length);
      }
    }
  }
  log.close();
  return bytes;
}
