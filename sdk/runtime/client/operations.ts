// What people and operators do to a running colony. Each resolves with false if it is recorded but not yet decided.

import type { Credential } from "../../../infra/keys/authority.ts";
import { OPERATOR } from "../../../infra/keys/keyring.ts";
import { eachPartition } from "../../../infra/shell/running.ts";
import type { Catalog } from "../../../schemas/definitions/catalog.ts";
import { missingPart, needsDeploy } from "../../../schemas/definitions/holds.ts";
import type { PlanGraph } from "../../../schemas/definitions/plan.ts";
import { InputError } from "../../../schemas/errors.ts";
import { type Person, pack, unpack } from "../../../schemas/events/parts.ts";
import { isBlankName } from "../../../schemas/values/names.ts";
import type { ProposalRow } from "../../../views/overview/state.ts";
import { catalogOf } from "../../../views/overview/state.ts";
import { whyHeld } from "../../../views/overview/waiting.ts";
import type { Client } from "./client.ts";

/** Who acts. A person with their own key signs with it. For anyone else the operator's key vouches. */
export interface Acting {
  /** An answer needs it if a named person started the mission, if the input was changed, or if several must approve. */
  by?: string | undefined;
  /** The roles that the operator's key vouches for. A person's own key has its roles from its certificate. */
  roles?: string[] | undefined;
  /** Goes on record, and with a refusal to the worker. */
  note?: string | undefined;
  /** For an answer: the program that passes it on for `by`. */
  via?: string | undefined;
  /** A gateway has checked who this is, so the operator's key signs, even if the person's own is at hand. */
  authenticated?: true | undefined;
}

/** The colony, unless a mission or an action is named. */
export interface PauseTarget {
  mission?: string | undefined;
  action?: string | undefined;
}

export type Settlement = { status: "applied"; receipt?: unknown } | { status: "failed" };

export async function release(client: Client, mission: string, acting: Acting): Promise<boolean> {
  const { partition, view, row } = await client.mustFind(mission);
  const reason = whyHeld(view, row);
  if (reason === undefined) throw new InputError(`not_waiting: mission ${mission} is not held`);
  const { actions = {} } = (unpack(view.catalog.must("current")) as unknown as Catalog).release ?? {};
  const planned = (unpack(view.plans.must(row.plan)) as PlanGraph).workers;
  const gone = Object.values(planned)
    .flatMap(({ capability }) => capability.actions)
    .find((name) => !Object.hasOwn(actions, name));
  const obstacle = needsDeploy(reason) ? reason : gone !== undefined && row.endings > 0 && missingPart("action", gone);
  if (obstacle) throw new InputError(`not_waiting: mission ${mission} cannot be released: ${obstacle}`);
  const { by, credential } = await signing(client, acting, "operator");
  return client.command(partition, { type: "ReleaseMission", mission, reason: acting.note ?? "", by }, credential);
}

export async function cancel(client: Client, mission: string, acting: Acting): Promise<boolean> {
  const { partition, row } = await client.mustFind(mission);
  const hasLeftEffects = row.ended && row.closing === "failed" && row.keepsEffects;
  if (row.ended && !hasLeftEffects) throw new InputError(`not_running: mission ${mission} has already ended`);
  const { by, credential } = await signing(client, acting, "operator");
  return client.command(
    partition,
    { type: hasLeftEffects ? "UndoMission" : "CancelMission", mission, reason: acting.note ?? "", by },
    credential,
  );
}

export async function setPause(
  client: Client,
  paused: boolean,
  { mission, action, ...acting }: PauseTarget & Acting,
): Promise<boolean> {
  if (mission !== undefined && action !== undefined) throw new InputError("Name a mission or an action, not both.");
  await client.catchUp();
  const actions = Object.keys(catalogOf(client.views[0])?.actions ?? {});
  // A misspelt name would pause nothing, and seem to have worked.
  if (paused && action !== undefined && !actions.includes(action))
    throw new InputError(`There is no action ${action}. The colony has: ${actions.join(", ")}.`, {
      code: "unknown_action",
    });
  const partitions =
    mission === undefined ? eachPartition(client.host.hub, Number) : [(await client.mustFind(mission)).partition];
  const { by, credential } = await signing(client, acting, "operator");
  const kind = mission !== undefined ? "mission" : action !== undefined ? "action" : "colony";
  const command = {
    type: "SetPause",
    kind,
    name: mission ?? action ?? "",
    paused,
    reason: acting.note ?? "",
    by,
  } as const;
  const decided = await Promise.all(partitions.map((partition) => client.command(partition, command, credential)));
  return decided.every(Boolean);
}

/** `name` is the proposal's id, the effect's key, or the reference that the target gave. */
export async function settle(
  client: Client,
  source: "target" | "person",
  name: string,
  settlement: Settlement,
  acting: Acting,
): Promise<boolean> {
  if (settlement.status !== "applied" && settlement.status !== "failed")
    throw new InputError('The status is "applied" or "failed".');
  const found = await findProposal(client, (row) => row.approved && [row.id, row.key, row.reference].includes(name));
  if (!found || (source === "person" && !found.row.parked))
    throw new InputError(`not_waiting: no unknown or accepted effect goes by ${name}`);
  if (source === "person" && !acting.note) throw new InputError("Say in a note how you know: it goes on record.");
  const { by, credential } = await signing(client, acting, "operator");
  const applied = settlement.status === "applied";
  const receipt = pack(applied ? settlement.receipt : null);
  return client.command(
    found.partition,
    { type: "SettleEffect", proposal: found.row.id, source, applied, receipt, reason: acting.note ?? "", by },
    credential,
  );
}

/** Among those that wait for no person. */
async function findProposal(client: Client, wanted: (row: ProposalRow) => boolean) {
  await client.catchUp();
  const found = client.views.flatMap((view, partition) =>
    view.proposals
      .values()
      .filter(wanted)
      .map((row) => ({ view, partition, row })),
  );
  if (found.length > 1)
    throw new InputError(
      `That names several effects: ${found.map(({ row }) => row.id).join(", ")}. Give one of these ids.`,
    );
  return found[0];
}

export async function signing(
  client: Client,
  { by: given = "", roles = [], authenticated }: Acting,
  role?: string,
): Promise<{ by: Person; credential: Credential }> {
  const { authority, hub } = client.host;
  const by = isBlankName(given) ? OPERATOR.principal : given;
  await hub.keyring.refresh();
  const own = authenticated ? undefined : authority.held(by);
  if (own?.identity.kind !== "person") return { by: { name: by, roles }, credential: await client.operator() };
  if (role !== undefined && !own.identity.roles.includes(role))
    throw new InputError(`not_permitted: ${by} lacks the role ${role}`);
  return { by: { name: by, roles: own.identity.roles }, credential: own };
}
