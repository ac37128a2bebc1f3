// What the outside tells a mission once it runs, and what it can ask of one. Each command resolves with false if it is
// recorded but not yet decided.

import { randomUUID } from "node:crypto";
import { z } from "zod";
import { eachPartition } from "../../../infra/shell/running.ts";
import { keyOf } from "../../../infra/shell/table.ts";
import { Objective, type PlanGraph } from "../../../schemas/definitions/plan.ts";
import { differingFrom, type Release, versionsOf } from "../../../schemas/definitions/release.ts";
import type { Message } from "../../../schemas/definitions/workers.ts";
import { InputError } from "../../../schemas/errors.ts";
import { FINDING_CAUSE } from "../../../schemas/events/findings.ts";
import { type Payload, pack, unpack } from "../../../schemas/events/parts.ts";
import type { Records } from "../../../schemas/records.ts";
import { checkDigits } from "../../../schemas/values/json.ts";
import { validate } from "../../../schemas/values/validation.ts";
import type { ListName, RecordsPage } from "../../../views/records/tables.ts";
import { Page as PageShape } from "../../define/records.ts";
import type { Client } from "./client.ts";
import { type Acting, signing } from "./operations.ts";
import { publishedRelease } from "./publishing.ts";

export type ObjectiveInput = z.input<typeof Objective>;

/** `totals` has the full length of each list. */
export type MissionRecords = Records & { totals: Record<ListName, number> };

interface Sending {
  id?: string | undefined;
  /** The release of the code that made the payload, if that is a colony's. Otherwise it is taken to be the published one. */
  sender?: Release;
}

/** A message given by name alone is checked against the schema in the mission's plan. */
export async function sendMessage(
  client: Client,
  mission: string,
  message: Message | string,
  payload: unknown,
  { id = randomUUID(), sender }: Sending,
): Promise<boolean> {
  const { partition, view, row } = await client.mustFind(mission);
  const { messages, release } = unpack(view.plans.must(row.plan)) as PlanGraph;
  const name = typeof message === "string" ? message : message.name;
  if (!Object.hasOwn(messages, name)) {
    throw new InputError(
      `unknown_message: mission ${mission} waits for ${Object.keys(messages).join(", ") || "no message"}, not for ${name}`,
    );
  }
  checkDigits(payload);
  const schema =
    typeof message === "string" ? z.fromJSONSchema(messages[name] as z.core.JSONSchema.JSONSchema) : message.payload;
  const checked = validate(schema, payload);
  if (!checked.ok) throw new InputError(`invalid_input: the message ${name} does not fit: ${checked.problem}`);
  const credential = await client.operator();
  const stored = await client.host.hub.guard(Promise.resolve(client.host.artifacts.store(checked.value, credential)));
  const all = versionsOf(sender ?? (await publishedRelease(client, view)));
  const versions = release ? differingFrom(release, all) : all;
  const command = { type: "SendMessage", mission, message: name, id, payload: stored, versions } as const;
  return client.command(partition, command, credential);
}

export function objectiveOf(given: unknown): Payload {
  const checked = validate(Objective, given);
  if (!checked.ok) throw new InputError(`invalid_objective: ${checked.problem}`);
  return pack(checked.value);
}

export async function reviseObjective(
  client: Client,
  mission: string,
  objective: unknown,
  acting: Acting,
): Promise<boolean> {
  const { partition } = await client.mustFind(mission);
  const { by, credential } = await signing(client, acting, "operator");
  return client.command(
    partition,
    { type: "ReviseObjective", mission, objective: objectiveOf(objective), by },
    credential,
  );
}

export async function retract(client: Client, mission: string, evidence: string, acting: Acting): Promise<boolean> {
  const { partition } = await client.mustFind(mission);
  // With no council at hand to refuse it, a mistyped id would seem to have worked.
  const tables = client.replyTimeoutMs === 0 ? (await client.records.tables())[partition] : undefined;
  if (tables && tables.numbers.get(keyOf(mission, "evidence", evidence)) === undefined)
    throw new InputError(`unknown_evidence: ${evidence} is no evidence of mission ${mission}`);
  const { by, credential } = await signing(client, acting, "operator");
  return client.command(
    partition,
    { type: "RetractEvidence", mission, evidence, reason: noteOf(acting, "why it is wrong"), by },
    credential,
  );
}

export async function recordFix(client: Client, cause: string, acting: Acting): Promise<boolean> {
  await client.catchUp();
  const { views } = client;
  const key = cause.startsWith(FINDING_CAUSE) ? cause.slice(FINDING_CAUSE.length) : "";
  const partitions = eachPartition(client.host.hub, Number).filter(
    (each) => views[each]?.debts.get(cause) ?? views[each]?.breakers.get(cause) ?? views[each]?.questioned.get(key),
  );
  if (partitions.length === 0)
    throw new InputError(
      `unknown_cause: ${cause} has no debt and no open breaker; \`pawl status\` lists those that have`,
    );
  const { by, credential } = await signing(client, acting, "operator");
  const command = { type: "RecordFix", cause, reason: noteOf(acting, "what was fixed"), by } as const;
  const decided = await Promise.all(partitions.map((partition) => client.command(partition, command, credential)));
  return decided.every(Boolean);
}

export async function recordsOf(client: Client, mission: string, page: RecordsPage = {}): Promise<MissionRecords> {
  const checked = validate(PageShape, page);
  if (!checked.ok) throw new InputError(checked.problem);
  const records = await client.records.read(mission, page);
  if (!records)
    throw new InputError(`There is no mission ${JSON.stringify(mission)} in ${client.host.hub.log.location}.`, {
      code: "not_found",
    });
  return records;
}

function noteOf({ note }: Acting, what: string): string {
  if (!note) throw new InputError(`Say in a note ${what}: it goes on record.`);
  return note;
}
