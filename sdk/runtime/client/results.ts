// What a mission came to, from the ledger's view.

import { InputError } from "../../../schemas/errors.ts";
import { unpack } from "../../../schemas/events/parts.ts";
import type { Json } from "../../../schemas/values/json.ts";
import type { BatchProgress, FailedItem, MissionRow, View } from "../../../views/overview/state.ts";
import { endingKey } from "../../../views/overview/state.ts";
import { type Waiting, waitsOf } from "../../../views/overview/waiting.ts";
import type { Client, FoundMission } from "./client.ts";
import { reopeningCommands } from "./retrying.ts";

export interface Effect {
  /** The proposal. */
  id: string;
  action: string;
  input: Json;
  key: string;
  /** `pending` is under way, accepted by the target, or unknown. */
  status: "applied" | "failed" | "pending";
  /** It is the compensation of an earlier effect. */
  undo?: true;
  receipt?: Json;
  code?: string;
  reason?: string;
}

export interface Refusal {
  id: string;
  action: string;
  input: Json;
  undo?: true;
  code: string;
  reason: string;
}

export interface MissionResult<Output = unknown> {
  id: string;
  status: "done" | "failed" | "cancelled" | "waiting";
  /** Null unless it is done. */
  output: Output | null;
  effects: Effect[];
  refusals: Refusal[];
  /** Why it failed or was cancelled. */
  reason?: string;
  /** What it waits for. */
  waiting?: Waiting[];
  /** While it is open, or if any item has failed: how far each `each` has come. */
  batches?: BatchProgress[];
  /** The first 10,000 of the items that failed, and that a retry would run again. */
  failedItems?: FailedItem[];
  /** How many earlier effects and refusals are not listed. `pawl explain` has them all. */
  omitted?: number;
}

export interface ResultOptions {
  /** `waiting` also returns once nothing in the mission can move without a person. The default is `ended`. */
  until?: "ended" | "waiting";
  /** After this long it rejects with a `TimeoutError`. The mission goes on. */
  timeoutMs?: number | undefined;
  /** Once it aborts, the result rejects with its reason. The mission goes on. */
  signal?: AbortSignal | undefined;
}

const MAX_LISTED = 10_000;

export async function resultOf(
  client: Client,
  id: string,
  { until = "ended", timeoutMs, signal }: ResultOptions = {},
): Promise<MissionResult> {
  if (timeoutMs === undefined) return restingResult(client, id, until, signal);
  if (!(timeoutMs >= 0)) throw new InputError("result: timeoutMs is a number of milliseconds");
  const timeout = new AbortController();
  const late = () =>
    timeout.abort(new DOMException(`Mission ${id} has no result after ${timeoutMs} ms.`, "TimeoutError"));
  const cancel = client.host.hub.clock.after(timeoutMs, late);
  return restingResult(client, id, until, signal ? AbortSignal.any([signal, timeout.signal]) : timeout.signal).finally(
    cancel,
  );
}

async function restingResult(
  client: Client,
  id: string,
  until: "ended" | "waiting",
  signal: AbortSignal | undefined,
): Promise<MissionResult> {
  const { view } = await client.mustFind(id);
  const waits = () =>
    until === "ended" || view.unread.count() > 0
      ? []
      : waitsOf(view, view.missions.must(id), client.host.hub.clock.now());
  const rests = () => isOver(view, id) || waits().length > 0;
  for (;;) {
    await client.until(id, rests, signal);
    if (!rests()) signal?.throwIfAborted();
    // An answer may be in the log already, and not yet in the view.
    if (!view.missions.must(id).ended) await client.catchUp();
    if (rests()) return describe(client, await client.mustFind(id), waits());
  }
}

/** Whether it has ended, and nothing on record will open it again. */
export function isOver(view: View, id: string): boolean {
  const { ended, awaitsRepair } = view.missions.must(id);
  return ended && !awaitsRepair && !reopeningCommands(view).some(({ mission }) => mission === id);
}

export function progressOf(
  view: View,
  { id, ended, batches, failedItems }: MissionRow,
): Pick<MissionResult, "batches" | "failedItems"> {
  const progress = Object.entries(batches).map(([step, counts]) => ({ step, ...counts }));
  const length = Math.min(failedItems, MAX_LISTED);
  return {
    ...(progress.length > 0 && (!ended || progress.some(({ failed }) => failed > 0)) && { batches: progress }),
    ...(length > 0 && {
      failedItems: Array.from({ length }, (_, index) => ({ ...view.failedItems.must(endingKey(id, index + 1)) })),
    }),
  };
}

export async function describe(
  client: Client,
  { view, row }: FoundMission,
  waiting: Waiting[],
): Promise<MissionResult> {
  const { id, ended, closing, endings, reason } = row;
  const effects: Effect[] = [];
  const refusals: Refusal[] = [];
  const omitted = Math.max(0, endings - MAX_LISTED);
  for (let index = omitted + 1; index <= endings; index++) {
    const { proposal, action, undo, input, key, status, receipt, code, reason } = view.endings.must(
      endingKey(id, index),
    );
    const what = { action, input: unpack(input), ...(undo && { undo }) };
    if (status === "refused") refusals.push({ id: proposal, ...what, code, reason });
    else
      effects.push({
        id: proposal,
        ...what,
        key,
        status,
        ...(receipt ? { receipt: unpack(receipt) } : { code, reason }),
      });
  }
  for (const open of row.open.map((proposal) => view.proposals.must(proposal)).filter(({ approved }) => approved)) {
    const undo = open.kind === "undo";
    effects.push({
      id: open.id,
      action: open.name,
      input: unpack(open.value),
      ...(undo && { undo }),
      key: open.key,
      status: "pending",
    });
  }
  const status = (ended && closing) || "waiting";
  const output = status === "done" && row.output ? await client.host.artifacts.load(row.output) : null;
  return {
    id,
    status,
    output,
    effects,
    refusals,
    ...(reason && { reason }),
    ...progressOf(view, row),
    ...(!ended && { waiting }),
    ...(omitted > 0 && { omitted }),
  };
}
