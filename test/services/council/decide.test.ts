// What the council decides, as given, when, then.
import { test } from "vitest";
import { pack } from "../../../schemas/events/parts.ts";
import { policyDocuments } from "../../../sdk/define/documents.ts";
import { council } from "../../../services/council/decide.ts";
import { after, from, given } from "../../support/core.ts";
import { tinyColony } from "../../support/tiny-colony.ts";

const publishes = (fields) =>
  from("commands", { type: "PublishPolicy", source: "colony", replacesOperators: false, author: null, ...fields });

/** A policy for `pay`, a mission that `ann` started, and a first attempt at its task. */
function underPolicy(pay) {
  const documents = policyDocuments(tinyColony({ actions: { pay } }));
  return [
    publishes(documents),
    from("missions", { type: "MissionStarted", mission: "m", scope: "", input: pack({}), by: "ann", budget: null }),
    granted(1),
  ];
}

const capability = { actions: ["pay"], facts: [], limits: [] };
const granted = (attempt) =>
  from("missions", {
    type: "AttemptGranted",
    mission: "m",
    task: "t",
    attempt,
    worker: "clerk",
    model: null,
    holder: "host-1",
    expiresAt: 1_060_000,
    input: pack({}),
    capability,
    budget: null,
    evidence: [],
    continues: false,
    round: null,
  });
const retried = [
  from("missions", { type: "AttemptEnded", mission: "m", task: "t", attempt: 1, how: "lost" }),
  granted(2),
];

const { version } = tinyColony({}).parts.actions.get("pay");
const proposes = (cents, fields = {}, sender = {}) =>
  from(
    "proposals",
    {
      type: "Proposed",
      mission: "m",
      attempt: 1,
      index: 1,
      kind: "action",
      name: "pay",
      version,
      contract: "",
      value: pack({ account: "a", cents }),
      label: null,
      problem: null,
      evidence: [],
      ...fields,
    },
    sender,
  );
const applied = from("effects", {
  type: "EffectApplied",
  mission: "m",
  proposal: "0-1-1",
  key: "k",
  receipt: pack({ id: 1 }),
});
const answers = (name, answer) =>
  from("commands", {
    type: "AnswerRequest",
    proposal: "0-1-1",
    answer,
    input: null,
    note: "",
    by: { name, roles: [] },
  });
const refusal = (code) => ({ type: "ProposalRefused", code });

const anything = underPolicy({});

test("an action that the policy allows is approved, and fulfilled once it is applied", () => {
  given(council, anything).when(proposes(100)).decides("ProposalAdmitted", { type: "ProposalApproved", action: "pay" });
  given(council, anything, proposes(100))
    .when(applied)
    .decides({ type: "ProposalFulfilled", value: pack({ id: 1 }) });
});

test("a proposal needs a live grant that is its sender's and covers it", () => {
  given(council, anything)
    .when(proposes(100, {}, { writer: "host-2" }))
    .decides({ code: "capability_forged" });
  given(council, anything)
    .when(proposes(100, { name: "wire" }))
    .decides(refusal("not_permitted"));
  given(council, anything, after(60_001)).when(proposes(100)).decides(refusal("capability_expired"));
  given(council, anything, retried).when(proposes(100)).decides({ code: "capability_revoked" });
});

test("a proposal that is delivered twice is judged once", () => {
  given(council, anything, proposes(100)).when(proposes(100)).decides();
});

test("a retry that proposes the same gets the first outcome, and one that proposes another input is refused", () => {
  const paid = [...anything, proposes(100), applied, ...retried];
  given(council, paid)
    .when(proposes(100, { attempt: 2 }))
    .decides({ type: "ProposalMatched", earlier: "0-1-1" });
  given(council, paid)
    .when(proposes(125, { attempt: 2 }))
    .decides(refusal("differs_from_earlier"));
});

test("a broken rule refuses, and is named", () => {
  const small = underPolicy({ require: [{ name: "small", check: "input.cents <= 100" }] });
  given(council, small)
    .when(proposes(101))
    .decides("ProposalAdmitted", { type: "ProposalRefused", rules: ["small"] });
});

test("a cap counts what is only reserved", () => {
  const capped = underPolicy({
    caps: [{ name: "total", sum: "input.cents", max: 150, window: "mission" }],
  });
  given(council, capped, proposes(100))
    .when(proposes(60, { index: 2 }))
    .decides("ProposalAdmitted", refusal("cap_exceeded"));
});

test("an approval parks the proposal until someone other than the mission's starter answers", () => {
  const attended = underPolicy({ approval: {} });
  const waiting = [...attended, proposes(100)];
  given(council, attended)
    .when(proposes(100))
    .decides("ProposalAdmitted", "ConsentRequested", { type: "ProposalParked", on: "person" });
  given(council, waiting).when(answers("ann", "approve")).decides("InputRefused");
  given(council, waiting)
    .when(answers("bob", "approve"))
    .decides("ConsentGiven", "ProposalResumed", "ProposalApproved");
  given(council, waiting).when(answers("bob", "reject")).decides(refusal("rejected"));
});

test("cancelling a mission withholds an approval, since only the executor knows whether it was sent", () => {
  const cancels = from("commands", { type: "CancelMission", mission: "m", reason: "", by: { name: "bob", roles: [] } });
  given(council, anything, proposes(100))
    .when(cancels)
    .decides("MissionStopped", { type: "ApprovalWithheld", withheld: true });
});

test("a release publishes its contracts, and leaves an operator's policy in force unless it is told to replace it", () => {
  const { policy, catalog } = policyDocuments(tinyColony({}));
  const renamed = { ...catalog, text: catalog.text.replaceAll("cents", "pennies") };
  const release = (fields = {}) => publishes({ policy, catalog: renamed, ...fields });
  const overridden = publishes({ ...policyDocuments(tinyColony({ actions: { pay: {} } })), source: "operator" });
  given(council, anything).when(release()).decides("PolicyAdopted");
  given(council, overridden).when(release(), release()).decides("CatalogAdopted");
  given(council, overridden)
    .when(release({ replacesOperators: true }))
    .decides({ type: "PolicyAdopted", source: "colony" });
  given(council)
    .when(release({ catalog: null }))
    .decides({ code: "invalid_policy" });
});
