// What the ledger has already recorded, so that it records nothing twice. Only `evolve` changes this state.
import type { Tables } from "../../infra/shell/store.ts";
import { Timers } from "../../infra/shell/timers.ts";

export function openState(tables: Tables) {
  return {
    timers: new Timers(tables),
    /** The records that were set aside, by topic and offset. */
    found: tables.paged<true>("found"),
    /** The kind and detail of each open finding, by its action and key. */
    raised: tables.paged<string>("raised"),
  };
}

export type LedgerState = ReturnType<typeof openState>;
