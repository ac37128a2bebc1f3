// The inbox: what waits for a person, and beside it all that the answer rests on.
import { useEffect } from "preact/hooks";
import { useWatched } from "../live.ts";
import { Heading } from "../parts/layout.tsx";
import { useFirst } from "../parts/more.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { Preview } from "../parts/value.tsx";
import { amend, href } from "../route.ts";
import type { ApiApproval } from "../shapes.ts";
import { useShortcuts } from "../shortcuts.ts";
import { showChanges } from "../steady.ts";
import { Request } from "./request.tsx";
import { useRows } from "./rows.ts";

const ROWS_AT_ONCE = 100;

export function Approvals({ id }: { id: string | undefined }) {
  const inbox = useWatched<{ approvals: ApiApproval[] }>("approvals");
  return (
    <>
      <Heading
        title="Approvals"
        about="An approval holds for this exact input, and the policy is checked again after it."
      />
      <Loaded from={inbox}>
        {({ approvals }) => <Inbox approvals={approvals} latest={inbox.latest?.approvals ?? approvals} id={id} />}
      </Loaded>
    </>
  );
}

interface InboxProps {
  approvals: ApiApproval[];
  /** What waits now, even while the page holds still. */
  latest: ApiApproval[];
  id: string | undefined;
}

/** The choice is in the address, and only the person's own key, click or answer moves it. */
function Inbox({ approvals, latest, id }: InboxProps) {
  const { rows, dismissed, dismiss } = useRows(approvals);
  const waiting = new Set(latest.map((approval) => approval.id));
  const ended = rows.filter((row) => !waiting.has(row.id)).map((row) => row.id);
  const place = rows.findIndex((row) => row.id === id);
  const chosen = rows[place];
  const { shown, more } = useFirst(rows, ROWS_AT_ONCE, place + 1);

  const needsAnswer = (row: ApiApproval) => waiting.has(row.id) && !dismissed.has(row.id);
  const next = rows.slice(place + 1).find(needsAnswer);
  const previous = rows.slice(0, Math.max(place, 0)).findLast(needsAnswer);
  const choose = (row: ApiApproval | undefined) => amend(href(row ? ["approvals", row.id] : ["approvals"]));

  function clear(ids: string[]): void {
    dismiss(ids);
    showChanges();
    if (id !== undefined && ids.includes(id)) choose(next ?? previous);
  }

  useEffect(() => {
    if (id === undefined && next) choose(next);
  }, [id, next?.id]);
  useEffect(() => document.querySelector(".inbox [aria-current=true]")?.scrollIntoView({ block: "nearest" }), [id]);
  useShortcuts("Approvals", [
    { keys: "j", does: "Next request", run: () => next && choose(next) },
    { keys: "k", does: "Previous request", run: () => previous && choose(previous) },
  ]);

  if (rows.length === 0) {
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
          <a
            key={approval.id}
            href={href(["approvals", approval.id])}
            aria-current={approval === chosen}
            class={waiting.has(approval.id) ? "" : "ended"}
          >
            <p>
              <b>{approval.action}</b> <small>{approval.mission}</small>
            </p>
            <Preview value={approval.input} />
          </a>
        ))}
        {more}
        <button type="button" class="button more" disabled={ended.length === 0} onClick={() => clear(ended)}>
          Clear those that no longer wait
        </button>
      </nav>
      {chosen && (
        <Request
          key={chosen.id}
          approval={chosen}
          waits={waiting.has(chosen.id)}
          onSettled={() => clear([...ended, chosen.id])}
        />
      )}
      {!chosen && id !== undefined && (
        <Empty icon="quiet" title="This request no longer waits">
          <p>It was answered, or it expired.</p>
        </Empty>
      )}
    </div>
  );
}
