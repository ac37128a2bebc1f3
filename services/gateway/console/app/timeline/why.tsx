// Why a proposal ended as it did: from the evidence, through the votes and the rules, to the receipt.
import type { ComponentChildren } from "preact";
import { capitalized, clockTime, count, number } from "../format.ts";
import { useFetched } from "../live.ts";
import type { Tone } from "../parts/badge.tsx";
import { Icon } from "../parts/icon.tsx";
import { ProposalLink } from "../parts/layout.tsx";
import { Value } from "../parts/value.tsx";
import { href } from "../route.ts";
import type { PolicyRules, Told } from "../shapes.ts";
import { askedIn, type Entry, lastOf, ofType, sentenceOf } from "./entries.ts";

type Props = { entry: Entry };

const VOTES = {
  approve: ["good", "approves"],
  reject: ["bad", "rejects"],
  unavailable: ["waiting", "could not vote"],
} as const;

export function Why({ entry }: Props) {
  return (
    <div class="why">
      <Proposed entry={entry} />
      <Evidence entry={entry} />
      <Votes entry={entry} />
      <People entry={entry} />
      <Rules entry={entry} />
      <Verdict entry={entry} />
      <Effect entry={entry} />
      <Answer entry={entry} />
      <Events events={entry.events} />
    </div>
  );
}

function Stage({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <section aria-label={name}>
      <h3>{name}</h3>
      <div>{children}</div>
    </section>
  );
}

function Line({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class={`line ${tone}`}>
      <Icon name={tone} />
      <p>{children}</p>
    </div>
  );
}

function Proposed({ entry }: Props) {
  const asked = askedIn(entry);
  const admitted = lastOf(entry, "ProposalAdmitted")?.data;
  const earlier = lastOf(entry, "ProposalMatched")?.data.earlier ?? admitted?.replaces;
  return (
    <Stage name="Proposal">
      {asked && <Value value={asked.value} />}
      <small>
        {entry.id}
        {admitted && `, by ${admitted.proposer} in the task ${admitted.task}`}
        {earlier && (admitted ? ", in place of " : ", which shares the outcome of ")}
        {earlier && <ProposalLink mission={entry.mission} id={earlier} />}
      </small>
    </Stage>
  );
}

function Evidence({ entry }: Props) {
  const facts = lastOf(entry, "FactsNoted")?.data.facts ?? {};
  const fetched = Object.keys(facts).length > 0;
  const ending = lastOf(entry, "ProposalFulfilled", "ProposalRefused", "ProposalFailed")?.data;
  const cited = ending?.evidence ?? lastOf(entry, "ProposalAdmitted")?.data.cites ?? [];
  if (!fetched && cited.length === 0) return null;
  return (
    <Stage name="Evidence">
      {fetched && <Value value={facts} />}
      {cited.length > 0 && (
        <small class="buttons">
          Rests on
          {cited.map((id) => (
            <ProposalLink key={id} mission={entry.mission} id={id} />
          ))}
        </small>
      )}
    </Stage>
  );
}

function Votes({ entry }: Props) {
  const votes = ofType(entry, "VoteNoted");
  if (votes.length === 0) return null;
  return (
    <Stage name="Votes">
      {votes.map(({ id, data: { verifier, opinion, reason, model, discounted } }) => (
        <Line key={id} tone={discounted ? "quiet" : VOTES[opinion][0]}>
          <b>{verifier}</b> {model && `(${model}) `}
          {VOTES[opinion][1]} <Aside text={reason} /> {discounted && <Aside text={`Not counted: ${discounted}`} />}
        </Line>
      ))}
    </Stage>
  );
}

function People({ entry }: Props) {
  const consents = ofType(entry, "ConsentGiven");
  if (consents.length === 0) return null;
  return (
    <Stage name="People">
      {consents.map(({ id, at, data: { by, note } }) => (
        <Line key={id} tone="good">
          <b>{by}</b> approved at {clockTime(Date.parse(at))} <Aside text={note} />
        </Line>
      ))}
    </Stage>
  );
}

/** The rules that passed, under the version of the policy that gave the verdict, or those that were broken. */
function Rules({ entry }: Props) {
  const verdict = lastOf(entry, "ProposalApproved", "ProposalRefused") ?? lastOf(entry, "ProposalFulfilled");
  const asked = askedIn(entry);
  const policy = useFetched<PolicyRules>(verdict && `console/policies/${verdict.data.policy}`);
  const own = (policy.data?.rules ?? []).filter(({ kind, on }) => kind === asked?.kind && on === asked.name);
  const refused = verdict?.type === "ProposalRefused";
  const named = refused ? verdict.data.rules : own.map(({ name }) => name);
  const charges = refused ? [] : (lastOf(entry, "CapsReserved")?.data.charges ?? []);
  if (named.length + charges.length === 0 && !policy.problem) return null;
  return (
    <Stage name="Rules">
      {policy.problem && <small>{policy.problem}</small>}
      {named.map((name) => (
        <Line key={name} tone={refused ? "bad" : "good"}>
          <b>{name}</b> <code class="muted">{own.find((rule) => rule.name === name)?.check}</code>
        </Line>
      ))}
      {charges.map(({ counter, cap, amount, used, max }) => (
        <Line key={counter} tone="good">
          <b>{cap}</b>{" "}
          <Aside text={`takes ${number(amount)}, and leaves ${number(max - used - amount)} of ${number(max)}`} />
        </Line>
      ))}
    </Stage>
  );
}

function Verdict({ entry }: Props) {
  const verdict = lastOf(entry, "ProposalApproved", "ProposalRefused") ?? lastOf(entry, "ProposalFulfilled");
  const latest = lastOf(
    entry,
    "ProposalParked",
    "ProposalResumed",
    "ProposalRefused",
    "ProposalFulfilled",
    "ProposalFailed",
    "EffectStarted",
  );
  const wait = latest?.type === "ProposalParked" && !["unknown", "target"].includes(latest.data.on) && latest.data;
  if (!verdict && !wait) return null;
  const policy = <Aside text={`under policy ${verdict?.data.policy}`} />;
  return (
    <Stage name="Verdict">
      {verdict?.type === "ProposalRefused" ? (
        <Line tone="bad">
          <b>Refused</b> {policy}
          <br />
          <code>{verdict.data.code}</code>: {verdict.data.reason}
        </Line>
      ) : (
        verdict && (
          <Line tone="good">
            <b>Approved</b> {policy}
          </Line>
        )
      )}
      {wait && (
        <Line tone="waiting">
          <b>Waits</b> <Aside text={wait.reason} />{" "}
          {wait.on === "person" && <a href={href(["approvals", entry.id])}>Open the request</a>}
        </Line>
      )}
    </Stage>
  );
}

function Effect({ entry }: Props) {
  const started = lastOf(entry, "EffectStarted");
  const turns = ofType(entry, "EffectDoubted", "EffectResent", "EffectSkipped", "SettlementOrdered");
  const outcome = lastOf(entry, "EffectApplied", "EffectFailed", "EffectUnknown", "EffectAccepted");
  if (!started && !outcome) return null;
  return (
    <Stage name={outcome?.type === "EffectApplied" ? "Receipt" : "Effect"}>
      {turns.map((turn) => (
        <Line key={turn.id} tone="quiet">
          {capitalized(sentenceOf(turn))}
        </Line>
      ))}
      {outcome?.type === "EffectApplied" && <Value value={outcome.data.receipt} />}
      {outcome?.type === "EffectFailed" && <Line tone="bad">{capitalized(sentenceOf(outcome))}</Line>}
      {outcome?.type === "EffectAccepted" && <Line tone="waiting">Accepted as {outcome.data.reference}</Line>}
      {outcome?.type === "EffectUnknown" && (
        <Line tone="doubt">
          <b>Unknown</b> <Aside text={outcome.data.reason} /> <a href={href(["effects"])}>Open the effects</a>
        </Line>
      )}
      <small>
        {started && `Key ${started.data.key}`}
        {outcome?.type === "EffectApplied" && `, known by ${outcome.data.knownBy}`}
      </small>
    </Stage>
  );
}

function Answer({ entry }: Props) {
  const answered = lastOf(entry, "ProposalFulfilled")?.data;
  if (answered?.kind !== "read") return null;
  return (
    <Stage name="Answer">
      <Value value={answered.value} />
    </Stage>
  );
}

function Events({ events }: { events: Told[] }) {
  return (
    <details class="events">
      <summary>{count(events.length, "signed event")}</summary>
      {events.map((event) => (
        <p key={event.id}>
          <code class="muted">{event.id}</code> <b>{event.type}</b> <Aside text={sentenceOf(event)} />
        </p>
      ))}
    </details>
  );
}

function Aside({ text }: { text: string }) {
  return <span class="muted">{text}</span>;
}
