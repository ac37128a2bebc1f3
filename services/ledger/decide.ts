// The ledger's core: it keeps one finding for each record that readers set aside.
import type { Core } from "../../infra/shell/core.ts";
import type { Tables } from "../../infra/shell/store.ts";
import { keyOf } from "../../infra/shell/table.ts";
import { Timers } from "../../infra/shell/timers.ts";

function openState(tables: Tables) {
  return { timers: new Timers(tables), found: tables.paged<true>("found") };
}

export type State = ReturnType<typeof openState>;

export const ledger: Core<"findings", State> = {
  journal: "findings",
  version: 1,
  reads: ["missions", "verdicts", "effects", "commands", "proposals", "votes"],
  open: openState,
  takes: () => false,
  decide: (state, { observed }) =>
    observed && !state.found.get(keyOf(observed.topic, observed.offset)) ? [observed] : [],
  evolve(state, event) {
    if (event.type === "RecordSetAside") state.found.set(keyOf(event.topic, event.offset), true);
  },
};
