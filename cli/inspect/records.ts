import { counted } from "../../reports/pages/figures.ts";
import type { RecordName, Records } from "../../schemas/records.ts";
import type { Client } from "../../sdk/runtime/client/client.ts";
import { recordsOf } from "../../sdk/runtime/client/steering.ts";
import type { CommonFlags } from "../flags/common.ts";
import { print, printJson, printTable } from "../output/terminal.ts";

export interface RecordFlags extends CommonFlags {
  limit?: number;
  skip?: number;
}

/** Each record as rows of cells. */
const ROWS: Record<RecordName, (records: Records) => string[][]> = {
  objective: ({ objective }) =>
    objective.versions.flatMap(({ version, goal, by, boundaries, constraints, criteria }) => [
      [`version ${version}`, by ? `${goal} (revised by ${by})` : goal],
      ...Object.entries({ boundary: boundaries, constraint: constraints, criterion: criteria }).flatMap(
        ([kind, sentences]) => sentences.map((sentence) => [`  ${kind}`, sentence]),
      ),
    ]),
  evidence: ({ evidence }) =>
    evidence.map(({ id, kind, name, value, from, retracted }) => {
      const source = from.length > 0 ? ` from ${from.join(", ")}` : "";
      const end = retracted ? `, RETRACTED by ${retracted.by}: ${retracted.reason}` : "";
      return [id, `${kind} ${name}`, `${value}${source}${end}`];
    }),
  attempts: ({ attempts }) =>
    attempts.map(({ task, number, worker, status, reason, cost }) => {
      return [task, `attempt ${number}`, worker, status, counted(cost.tokens, "token"), reason];
    }),
  backlog: ({ backlog }) => backlog.map(({ search, name, status, note }) => [search, name, status, note]),
  budget({ budget: { used, limits, escalations, priority } }) {
    const limitOf = new Map(Object.entries(limits ?? {}));
    const spent = Object.entries({ ...used, escalations }).map(([name, amount]) => {
      const limit = limitOf.get(name) ?? null;
      return [name, limit === null ? `${amount}` : `${amount} of ${limit}`];
    });
    return [["priority", `${priority}`], ...spent];
  },
  verifications: ({ verifications }) =>
    verifications.map(({ id, kind, name, accepted, reason, by }) => {
      const opinions = by.map((each) => `${each.name}: ${each.opinion}`).join(", ");
      return [id, `${kind} ${name}`, accepted ? "accepted" : "refused", opinions, reason];
    }),
};

export async function showRecords(client: Client, mission: string, only: RecordName | undefined, flags: RecordFlags) {
  const { limit, skip, json } = flags;
  const records = await recordsOf(client, mission, { limit, skip });
  if (json) return printJson(only ? records[only] : records);
  const totals = new Map(Object.entries(records.totals));
  for (const [name, rowsOf] of Object.entries(ROWS).filter(([name]) => !only || name === only)) {
    const rows = rowsOf(records);
    const total = totals.get(name) ?? 0;
    print(total > rows.length ? `${name}: ${rows.length} of ${total}; see --limit and --skip` : name);
    printTable(rows.length > 0 ? rows : [["none"]], "  ");
  }
}
