import { sees } from "../../../schemas/api/roles.ts";
import { isoTime } from "../../../schemas/api/time.ts";
import { InputError } from "../../../schemas/errors.ts";
import { canRetry } from "../../../views/overview/missions.ts";
import type { MissionRow, View } from "../../../views/overview/state.ts";
import { endingKey } from "../../../views/overview/state.ts";
import type { Client } from "./client.ts";
import type { Acting } from "./operations.ts";
import { signing } from "./operations.ts";

// Opens failed missions again, one by one or all that match a filter.

export interface FailureFilter {
  /** Those that failed at or after this time. */
  since?: number | undefined;
  scope?: string | undefined;
  /** The only scopes that the caller may see. */
  scopes?: string[] | undefined;
  /** Those whose reason holds this text. */
  reason?: string | undefined;
}

export interface FailedMission {
  id: string;
  endedAt: string | null;
  reason: string;
}

/** How many commands wait for their answers at once. */
const AT_A_TIME = 100;

/** Resolves with false if it is recorded but not yet decided. */
export async function retry(client: Client, mission: string, acting: Acting): Promise<boolean> {
  const { partition, view, row } = await client.mustFind(mission);
  if (!row.ended && row.closing === "failed") {
    const open = row.open
      .map((id) => view.proposals.must(id))
      .map(({ id, name, parked }) => `${name} (${id}${parked ? `, ${parked.on}` : ""})`);
    throw new InputError(
      `not_failed: mission ${mission} cannot be retried until its open effects and undos have ended: ${open.join(", ")}`,
    );
  }
  if (!canRetry(row))
    throw new InputError(`not_failed: mission ${mission} is ${row.ended ? row.closing : "still open"}`);
  if (reopeningCommands(view).some((command) => command.type === "RetryMission" && command.mission === mission))
    return false;
  const { by, credential } = await signing(client, acting, "operator");
  return client.command(partition, { type: "RetryMission", mission, reason: acting.note ?? "", by }, credential);
}

/** The commands that no service has read yet, and that may open a mission again. */
export function reopeningCommands(view: View) {
  return view.unread
    .values()
    .filter(
      (command) =>
        command.type === "RetryMission" || command.type === "UndoMission" || command.type === "RetractEvidence",
    );
}

/** In the order in which they failed. */
export async function failedMissions(
  client: Client,
  { since = 0, scope, scopes, reason = "" }: FailureFilter,
): Promise<FailedMission[]> {
  await client.catchUp();
  const rows = client.views.flatMap((view) =>
    [...view.failed.scan()].map((id) => withReason(view, view.missions.must(id))),
  );
  return rows
    .filter((row) => sees({ scopes }, row.scope))
    .filter((row) => (row.endedAt ?? 0) >= since && row.scope === (scope ?? row.scope) && row.reason.includes(reason))
    .sort((left, right) => (left.endedAt ?? 0) - (right.endedAt ?? 0))
    .map((row) => ({ id: row.id, endedAt: isoTime(row.endedAt), reason: row.reason }));
}

/** A mission that is done has no reason of its own, so it takes that of its first failed item. */
export function withReason(view: View, row: MissionRow): MissionRow {
  if (row.closing === "failed") return row;
  return {
    ...row,
    reason: `${row.failedItems} of its items failed, such as ${view.failedItems.must(endingKey(row.id, 1)).reason}`,
  };
}

/** One that cannot be retried does not stop the others. */
export async function retryAll(client: Client, missions: string[], acting: Acting) {
  const outcome = { retried: [] as string[], refused: [] as { id: string; reason: string }[], decided: true };
  for (let from = 0; from < missions.length; from += AT_A_TIME) {
    const retrying = missions.slice(from, from + AT_A_TIME).map(async (id) => {
      try {
        if (!(await retry(client, id, acting))) outcome.decided = false;
        outcome.retried.push(id);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        outcome.refused.push({ id, reason: error.message });
      }
    });
    await Promise.all(retrying);
  }
  return outcome;
}

export async function retryFailed(
  client: Client,
  {
    dryRun = false,
    since,
    scope,
    scopes,
    reason,
    ...acting
  }: FailureFilter & Acting & { dryRun?: boolean | undefined },
) {
  const matched = await failedMissions(client, { since, scope, scopes, reason });
  const { retried, refused } = await retryAll(client, dryRun ? [] : matched.map(({ id }) => id), acting);
  return { matched, retried, refused };
}
