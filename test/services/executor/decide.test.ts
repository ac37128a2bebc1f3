// The executor's core alone: no log, no clock and no target.
import { expect, test } from "vitest";
import { type Input, step } from "../../../infra/shell/core.ts";
import { temporaryStore } from "../../../infra/shell/store.ts";
import { pack } from "../../../schemas/events/parts.ts";
import { executor } from "../../../services/executor/decide.ts";

const name = { mission: "m", proposal: "0-1-1", key: "k" };

/** An effect whose target deduplicates. Its send and its resend have both left it in doubt, and it is unknown. */
function unknownEffect() {
  const state = executor.open(temporaryStore("effects", 1), { logId: "log", partition: 0 });
  let at = 0;
  const give = (input: Partial<Input<"effects">>) => {
    at += 500;
    return step(executor, state, { at, cause: null, timer: null, observed: null, ...input }).map(({ type }) => type);
  };
  const verdict = (event: object, observed: Input<"effects">["observed"] = null) =>
    give({ cause: { event: { ...name, ...event } } as never, observed });
  const answer = (result: "doubt" | "refused" | "applied") => {
    const stamp = state.effects.must("k").deadline;
    return give({ observed: { type: "CallEnded", key: "k", stamp, call: "send", result, detail: "null" } });
  };
  const ring = () => give({ timer: "k" });

  const recovery = { timeoutMs: 1_000, landsWithinMs: null, idempotentForMs: 60_000 };
  const approval = { type: "ProposalApproved", input: pack({}), undoes: null, expiresAt: 30_000 };
  verdict(approval, { type: "ActionFound", recovery, restoredAt: null });
  answer("doubt");
  ring();
  expect(answer("refused")).toEqual(["EffectUnknown"]);
  const saysFailed = () => verdict({ type: "SettlementOrdered", applied: false, by: "ann", reason: "not there" });
  return { verdict, answer, ring, saysFailed };
}

test("a person's word settles an unknown effect", () => {
  expect(unknownEffect().saysFailed()).toEqual(["EffectFailed"]);
});

test("a person's word that it failed does not count once a resend has overtaken it", () => {
  const { verdict, ring, saysFailed, answer } = unknownEffect();
  verdict({ type: "ApprovalWithheld", withheld: true });
  verdict({ type: "ApprovalWithheld", withheld: false });
  expect(ring()).toEqual(["EffectResent"]);
  expect(saysFailed()).toEqual(["Noted"]);
  expect(answer("applied")).toEqual(["EffectApplied"]);
});
