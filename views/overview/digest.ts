// One hash of all that the ledger's view holds. It depends on the log's events alone: not on how they were batched, in
// which order their topics were read, or when a cache was saved.
import { hash } from "node:crypto";
import type { Table } from "../../infra/shell/table.ts";
import { canonical } from "../../schemas/values/json.ts";
import type { View } from "./state.ts";

/** These only say at which offsets events are stored. */
const OFFSET_TABLE = "skipped";
const OFFSET_FIELD = "spans";

/** `views` are by partition. */
export function ledgerDigest(views: View[]): string {
  // A sum, since a table gives its saved rows before its newer ones.
  let sum = 0n;
  for (const [partition, view] of views.entries()) {
    for (const [name, table] of Object.entries<Table<unknown>>(view)) {
      if (name === OFFSET_TABLE) continue;
      for (const [key, value] of table.pairs()) {
        const row = name === "missions" ? { ...(value as object), [OFFSET_FIELD]: undefined } : value;
        sum += BigInt(`0x${hash("sha256", canonical([partition, name, key, row]))}`);
      }
    }
  }
  return hash("sha256", sum.toString(16));
}
