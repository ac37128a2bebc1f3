// What the ledger decides, as given, when, then.
import { test } from "vitest";
import { ledger } from "../../../services/ledger/decide.ts";
import { from, given, seen } from "../../support/core.ts";

const finding = { action: "pay", key: "k", kind: "missing", mission: "m", detail: "" };
const reports = (found, cleared = [], signer = {}) =>
  from("commands", { type: "ReportFindings", found, cleared }, signer);

test("a record that was set aside is noted once", () => {
  const setAside = seen({ type: "RecordSetAside", topic: "proposals", offset: 3, reason: "it is not signed" });
  given(ledger).when(setAside, setAside).decides("RecordSetAside");
});

test("a finding is raised once, and again when it changes", () => {
  given(ledger)
    .when(reports([finding]), reports([finding]))
    .decides("FindingRaised");
  given(ledger, reports([finding]))
    .when(reports([{ ...finding, kind: "different" }]))
    .decides({ kind: "different" });
});

test("only an open finding is cleared", () => {
  given(ledger, reports([finding]))
    .when(reports([], [finding]), reports([], [finding]))
    .decides("FindingCleared");
});

test("only an operator reports findings", () => {
  given(ledger)
    .when(reports([finding], [], { kind: "person" }))
    .decides({ code: "not_permitted" });
});
