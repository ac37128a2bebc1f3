// All that needs a person, oldest first.

import { keyOf } from "../../../../infra/shell/table.ts";
import type { AttentionItem } from "../../../../schemas/api/console.ts";
import { sees } from "../../../../schemas/api/roles.ts";
import { isoTime } from "../../../../schemas/api/time.ts";
import type { ProposalRow, View } from "../../../../views/overview/state.ts";
import { whyHeld } from "../../../../views/overview/waiting.ts";
import type { Client } from "../../client/client.ts";
import { labelRequests } from "../../client/labelling.ts";
import { isForStaff, requestOf } from "../../client/requests.ts";
import { withReason } from "../../client/retrying.ts";
import { policyInForce } from "./policy.ts";

type FoundItem = Omit<AttentionItem, "key" | "since"> & { since: number };

/** Of each kind that can pile up with no bound. */
const MAX_LISTED = 1_000;

type Describe = (proposal: ProposalRow) => string;

export async function attentionItems(
  client: Client,
  describe: Describe,
  scopes: string[] | undefined,
  isDismissed: (key: string) => boolean,
): Promise<AttentionItem[]> {
  await client.catchUp();
  const isShown = (mission: string | null) =>
    !scopes || (mission !== null && sees({ scopes }, client.find(mission)?.row.scope));
  const items = new Map<string, AttentionItem>();
  function take(found: Iterable<FoundItem>, limit = MAX_LISTED): void {
    const full = items.size + limit;
    for (const { since, ...item } of found) {
      // A pause of the colony is in every partition. A failure that comes again is another item.
      const key = JSON.stringify([item.kind, item.mission, item.id, item.kind === "pause" || since]);
      const isVisible = isShown(item.mission) || (item.kind === "pause" && item.mission === null);
      if (isVisible && !isDismissed(key)) items.set(key, { ...item, key, since: isoTime(since) });
      if (items.size === full) return;
    }
  }
  for (const view of client.views) {
    take(proposalsIn(client, view, describe), Number.POSITIVE_INFINITY);
    for (const source of [failedUndosIn, heldIn, failedIn, findingsIn, pausesIn]) take(source(view));
  }
  take(await toLabel(client, isShown));
  return [...items.values()].sort((left, right) => left.since.localeCompare(right.since));
}

function* proposalsIn(client: Client, view: View, describe: Describe): Generator<FoundItem> {
  for (const row of view.proposals.scan()) {
    const { id, mission, parked } = row;
    const kind = parked?.on === "unknown" ? "unknown" : isForStaff(row) && requestOf(client, view, row) && "approval";
    if (kind && parked) yield { kind, mission, id, text: describe(row), reason: parked.reason, since: parked.since };
  }
}

function* failedUndosIn(view: View): Generator<FoundItem> {
  for (const { mission, id, action, reason, at } of view.failedUndos.scan())
    yield { kind: "undo", mission, id, text: `${action} was not undone, and still stands`, reason, since: at };
}

function* heldIn(view: View): Generator<FoundItem> {
  for (const [mission, since] of view.held.entries()) {
    const reason = whyHeld(view, view.missions.must(mission)) ?? "";
    yield { kind: "held", mission, id: "", text: "It waits for a release that can take it", reason, since };
  }
}

function* failedIn(view: View): Generator<FoundItem> {
  for (const mission of view.failed.scan()) {
    const { reason, endedAt, closing } = withReason(view, view.missions.must(mission));
    const text = closing === "failed" ? "The mission failed" : "Part of its batch failed";
    yield { kind: "failed", mission, id: "", text, reason, since: endedAt ?? 0 };
  }
}

function* findingsIn(view: View): Generator<FoundItem> {
  for (const table of ["findings", "questioned"] as const) {
    for (const [name, { mission, action, kind, key, detail }] of view[table].pairs()) {
      const since = view.since.must(keyOf(table, name));
      yield { kind: "finding", mission, id: key, text: `${action}: ${kind}`, reason: detail, since };
    }
  }
}

function* pausesIn(view: View): Generator<FoundItem> {
  for (const [key, { kind, name, by, reason }] of view.pauses.entries()) {
    if (kind === "mission" && view.missions.get(name)?.ended) continue;
    const [mission, id] = kind === "mission" ? [name, ""] : [null, name];
    const text = `${by} paused the ${kind}${kind === "action" ? ` ${name}` : ""}`;
    yield { kind: "pause", mission, id, text, reason, since: view.since.must(keyOf("pauses", key)) };
  }
}

/** The records are read only where the policy draws labels, since the first reading takes the whole log. */
async function toLabel(client: Client, isShown: (mission: string) => boolean): Promise<FoundItem[]> {
  if (!policyInForce(client)?.containment.labels) return [];
  return (await labelRequests(client, isShown)).map(({ mission, task, attempt, value }) => {
    const { endedAt = null, startedAt = 0 } = client.find(mission)?.row ?? {};
    const text = task === null ? "Was the mission's output right?" : `Was the result of ${task} right?`;
    const about = { id: keyOf(task ?? "", attempt ?? ""), label: { task, attempt } };
    return { kind: "label", mission, ...about, text, reason: value, since: endedAt ?? startedAt };
  });
}
