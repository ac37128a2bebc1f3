// What rests on a piece of evidence, in any mission of its scope, and what a retraction has done to each.

import { keyOf } from "../../../../infra/shell/table.ts";
import type { Dependent, Dependents } from "../../../../schemas/api/console.ts";
import { GatewayError } from "../../../../schemas/api/errors.ts";
import { effectOfUndo, evidenceKey } from "../../../../schemas/ids.ts";
import { endingKey, type View } from "../../../../views/overview/state.ts";
import { rowNamed } from "../../../../views/records/tables.ts";
import type { Client, FoundMission } from "../../client/client.ts";

const MAX_LISTED = 500;

export async function dependentsOf(client: Client, found: FoundMission, evidence: string): Promise<Dependents> {
  const { view, row, partition } = found;
  const tables = (await client.records.tables())[partition];
  if (!tables || !rowNamed(tables, row.id, "evidence", evidence))
    throw new GatewayError("not_found", `${evidence} is no evidence of mission ${row.id}.`);
  const effectsOf = memoized((mission) => effectsIn(view, mission));
  const reached = new Set([evidenceKey(row.id, evidence)]);
  const dependents: Dependent[] = [];
  for (const parent of reached) {
    for (const { mission, id } of tables.derived.scan(keyOf(parent, ""))) {
      const derived = !reached.has(id) && rowNamed(tables, mission, "evidence", id);
      reached.add(id);
      if (!derived || derived.kind === "join") continue;
      if (dependents.length === MAX_LISTED) return { dependents, hasMore: true };
      const { kind, name, value, retracted } = derived;
      const effect = kind === "action" ? effectsOf(mission).get(id) : undefined;
      dependents.push({ mission, id, kind, name, value, state: retracted ? "retracted" : "stands", ...effect });
    }
  }
  // Only the council knows what a request rests on, so all that wait in these missions are listed.
  for (const mission of new Set([row.id, ...dependents.map((each) => each.mission)])) {
    for (const { id, kind, name, value, parked } of view.missions
      .must(mission)
      .open.map((open) => view.proposals.must(open)))
      if (parked?.on === "person" && kind !== "undo")
        dependents.push({ mission, id, kind, name, value: value.text.slice(0, 500), state: "waiting" });
  }
  return { dependents, hasMore: false };
}

/** By proposal: each applied effect's input, and how it stands now. */
function effectsIn(view: View, mission: string): Map<string, Pick<Dependent, "value" | "state">> {
  const effects = new Map<string, Pick<Dependent, "value" | "state">>();
  const { endings, open } = view.missions.must(mission);
  for (let index = 1; index <= endings; index++) {
    const { proposal, undo, status, input, key } = view.endings.must(endingKey(mission, index));
    if (status !== "applied") continue;
    const state = undo ? "undone" : view.questioned.get(key) ? "questioned" : "applied";
    effects.set(effectOfUndo(proposal), { value: input.text.slice(0, 500), state });
  }
  for (const effect of open.flatMap((id) => effects.get(effectOfUndo(id)) ?? [])) effect.state = "being undone";
  return effects;
}

function memoized<Value>(make: (key: string) => Value): (key: string) => Value {
  const made = new Map<string, Value>();
  return (key) => {
    const value = made.get(key) ?? make(key);
    made.set(key, value);
    return value;
  };
}
