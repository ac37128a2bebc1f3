// What the executor decides, as given, when, then.
import { test } from "vitest";
import { pack } from "../../../schemas/events/parts.ts";
import { executor } from "../../../services/executor/decide.ts";
import { after, from, given, START, seen } from "../../support/core.ts";

const name = { mission: "m", proposal: "0-1-1", key: "k" };
const BLIND = { timeoutMs: 1_000, landsWithinMs: null, idempotentForMs: null };
const IDEMPOTENT = { ...BLIND, idempotentForMs: 60_000 };
const SEARCHABLE = { ...BLIND, landsWithinMs: 0 };

const approved = (recovery) =>
  from(
    "verdicts",
    { type: "ProposalApproved", ...name, input: pack({}), undoes: null, expiresAt: START + 30_000 },
    { observed: { type: "ActionFound", recovery, restoredAt: null } },
  );
/** `begunMs` is how long after the start the call began. */
const sendEnds = (result, begunMs = 0) =>
  seen({ type: "CallEnded", key: "k", call: "send", stamp: START + begunMs + 1_000, result, detail: "null" });
const lookupEnds = (result, begunMs) =>
  seen({ type: "CallEnded", key: "k", call: "lookup", stamp: START + begunMs, result, detail: "null" });
const withheld = (withheld) => from("verdicts", { type: "ApprovalWithheld", ...name, withheld });
const saysFailed = from("verdicts", {
  type: "SettlementOrdered",
  ...name,
  applied: false,
  by: "ann",
  reason: "not there",
});

test("an approval leads to one intent, however often it is delivered", () => {
  given(executor).when(approved(BLIND), approved(BLIND)).decides("EffectStarted");
});

test("an approval that has lapsed is not used", () => {
  given(executor, after(30_000)).when(approved(BLIND)).decides({ type: "EffectSkipped", why: "lapsed" });
});

test("the target's answer ends the effect", () => {
  given(executor, approved(BLIND)).when(sendEnds("applied")).decides("EffectApplied");
  given(executor, approved(BLIND)).when(sendEnds("refused")).decides({ type: "EffectFailed", code: "target_refused" });
});

test("an effect in doubt is never sent again to a target that cannot tell", () => {
  given(executor, approved(BLIND)).when(sendEnds("doubt"), after(86_400_000)).decides("EffectUnknown");
  given(executor, approved(BLIND))
    .when(seen({ type: "Restarted", restoredAt: null }))
    .decides("RestartNoted", "EffectUnknown");
});

test("it is sent again under its key while the target still remembers the key", () => {
  given(executor, approved(IDEMPOTENT), sendEnds("doubt")).when(after(1_000)).decides("EffectResent");
  given(executor, approved(IDEMPOTENT), sendEnds("doubt")).when(after(60_000)).decides("EffectUnknown");
});

test("absent counts only once the request can no longer land", () => {
  const lookingUp = [approved(SEARCHABLE), sendEnds("doubt"), after(1)];
  given(executor, lookingUp).when(lookupEnds("absent", 1)).decides("EffectDoubted");
  given(executor, lookingUp, lookupEnds("absent", 1), after(1_000))
    .when(lookupEnds("absent", 1_001))
    .decides({ type: "EffectSkipped", why: "absent" });
});

const unknown = [approved(IDEMPOTENT), sendEnds("doubt"), after(1_000), sendEnds("refused", 1_000)];

test("a person's word settles an unknown effect", () => {
  given(executor, unknown).when(saysFailed).decides("EffectFailed");
});

test("a person's word that it failed does not count once a resend has overtaken it", () => {
  given(executor, unknown, withheld(true), withheld(false))
    .when(after(1_000), saysFailed, sendEnds("applied", 2_000))
    .decides("EffectResent", "EffectApplied");
});
