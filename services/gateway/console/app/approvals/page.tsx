// The inbox: what waits for a person, and beside it all that the answer rests on.
import { useEffect, useState } from "preact/hooks";
import { useWatched } from "../live.ts";
import { Heading } from "../parts/layout.tsx";
import { useFirst } from "../parts/more.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { Preview } from "../parts/value.tsx";
import { amend, href } from "../route.ts";
import type { Approval } from "../shapes.ts";
import { useShortcuts } from "../shortcuts.ts";
import { Request } from "./request.tsx";

const ROWS_AT_ONCE = 100;

export function Approvals({ id }: { id: string | undefined }) {
  const inbox = useWatched<{ approvals: Approval[] }>("approvals");
  return (
    <>
      <Heading
        title="Approvals"
        about="An approval holds for this exact input, and the policy is checked again after it."
      />
      <Loaded from={inbox}>{({ approvals }) => <Inbox approvals={approvals} id={id} />}</Loaded>
    </>
  );
}

function Inbox({ approvals, id }: { approvals: Approval[]; id: string | undefined }) {
  const [answered, setAnswered] = useState<{ id: string; place: number } | undefined>(undefined);
  const place = approvals.findIndex((approval) => approval.id === id);
  const { shown, more } = useFirst(approvals, ROWS_AT_ONCE, place + 1);
  const [first, chosen] = [approvals[0], approvals[place]];
  const choose = (approval?: Approval) => approval && amend(href(["approvals", approval.id]));
  // The choice is in the address, and moves on only after the person's own answer. So a request that comes or goes
  // never swaps what they are reading.
  const answeredHere = answered !== undefined && answered.id === id;
  const next = id === undefined ? first : answeredHere && !chosen && (approvals[answered.place] ?? approvals.at(-1));
  useEffect(() => void (next && choose(next)), [next]);
  useEffect(() => document.querySelector(".inbox [aria-current=true]")?.scrollIntoView({ block: "nearest" }), [id]);
  useShortcuts("Approvals", [
    { keys: "j", does: "Next request", run: () => choose(approvals[place + 1]) },
    { keys: "k", does: "Previous request", run: () => choose(approvals[place - 1]) },
  ]);

  if (!first) {
    return (
      <Empty icon="inbox" title="Nothing waits for a person">
        <p>A proposal comes here when the policy asks for an approval.</p>
      </Empty>
    );
  }
  return (
    <div class="approvals">
      <nav class="inbox card" aria-label="Requests">
        {shown.map((approval) => (
          <a key={approval.id} href={href(["approvals", approval.id])} aria-current={approval === chosen}>
            <p>
              <b>{approval.action}</b> <small>{approval.mission}</small>
            </p>
            <Preview value={approval.input} />
          </a>
        ))}
        {more}
      </nav>
      {chosen && <Request key={chosen.id} approval={chosen} onAnswered={() => setAnswered({ id: chosen.id, place })} />}
      {!chosen && !next && (
        <Empty icon="quiet" title="This request no longer waits">
          <p>It was answered, or it expired.</p>
        </Empty>
      )}
    </div>
  );
}
