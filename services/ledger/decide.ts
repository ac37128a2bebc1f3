// The ledger's core: it keeps one finding for each record that readers set aside, and one for each effect on which the
// log and its target disagree.
import type { Core, Input } from "../../infra/shell/core.ts";
import type { Tables } from "../../infra/shell/store.ts";
import { keyOf } from "../../infra/shell/table.ts";
import { Timers } from "../../infra/shell/timers.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { FindingEvent } from "../../schemas/events/findings.ts";

function openState(tables: Tables) {
  return {
    timers: new Timers(tables),
    found: tables.paged<true>("found"),
    /** What each open finding says, by its action and key. */
    raised: tables.paged<string>("raised"),
  };
}

export type State = ReturnType<typeof openState>;

export const ledger: Core<"findings", State> = {
  journal: "findings",
  version: 1,
  reads: ["missions", "verdicts", "effects", "commands", "proposals", "votes"],
  open: openState,
  takes: ({ event }) => event.type === "ReportFindings",
  decide,
  evolve(state, event) {
    if (event.type === "RecordSetAside") state.found.set(keyOf(event.topic, event.offset), true);
    if (event.type === "FindingRaised")
      state.raised.set(keyOf(event.action, event.key), keyOf(event.kind, event.detail));
    if (event.type === "FindingCleared") state.raised.delete(keyOf(event.action, event.key));
  },
};

function* decide(state: State, { cause, observed }: Input<"findings">): Generator<FindingEvent> {
  if (observed && !state.found.get(keyOf(observed.topic, observed.offset))) yield observed;
  if (!cause) return;
  const { event, signer } = cause as Delivery<"commands">;
  if (event.type !== "ReportFindings") return;
  if (signer.kind !== "operator") {
    const reason = "only an operator's key can report findings";
    return yield { type: "InputRefused", mission: null, signer: signer.principal, code: "not_permitted", reason };
  }
  for (const finding of event.found) {
    const known = state.raised.get(keyOf(finding.action, finding.key)) === keyOf(finding.kind, finding.detail);
    if (!known) yield { type: "FindingRaised", ...finding };
  }
  for (const { action, key } of event.cleared) {
    if (state.raised.get(keyOf(action, key))) yield { type: "FindingCleared", action, key };
  }
}
