// Why a proposal ended as it did: from the evidence, through the votes and the rules, to the receipt.
import { capitalized, counted } from "../format.ts";
import { ProposalLink } from "../parts/layout.tsx";
import { Value } from "../parts/value.tsx";
import { href } from "../route.ts";
import type { StoryEvent } from "../shapes.ts";
import { askedIn, lastOf, ofType, sentenceOf, type TimelineEntry } from "./entries.ts";
import { People, Rules, Verdict, Votes } from "./judgement.tsx";
import { Aside, Line, Stage } from "./stage.tsx";

type Props = { entry: TimelineEntry };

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

function Events({ events }: { events: StoryEvent[] }) {
  return (
    <details class="events">
      <summary>{counted(events.length, "signed event")}</summary>
      {events.map((event) => (
        <p key={event.id}>
          <code class="muted">{event.id}</code> <b>{event.type}</b> <Aside text={sentenceOf(event)} />
        </p>
      ))}
    </details>
  );
}
