// The gateway's operations, on the client and the ledger's view. The caller is who goes on record.

import { KeyedQueue } from "../../../infra/async/keyed-queue.ts";
import type { Delivery } from "../../../infra/stream/delivery.ts";
import { GatewayError, noSuchMission } from "../../../schemas/api/errors.ts";
import type { EventTopic, MissionProgress, Operations, RequestOf } from "../../../schemas/api/operations.ts";
import { type AdmittedCaller, type Caller, mayIn, sees } from "../../../schemas/api/roles.ts";
import type { ApiApproval, OpenEffect } from "../../../schemas/api/shapes.ts";
import { isoTime } from "../../../schemas/api/time.ts";
import { describeAction } from "../../../schemas/definitions/describing.ts";
import { type Payload, unpack } from "../../../schemas/events/parts.ts";
import { digest } from "../../../schemas/values/digest.ts";
import { waitsOf } from "../../../views/overview/waiting.ts";
import { narrate } from "../../../views/story/narrate.ts";
import { storyOf } from "../../../views/story/story.ts";
import type { Colony } from "../../define/colony.ts";
import { planDocument } from "../../define/documents.ts";
import { answer } from "../client/answering.ts";
import type { Client, FoundMission } from "../client/client.ts";
import { giveLabel, labelRequests } from "../client/labelling.ts";
import { cancel, release, setPause, settle } from "../client/operations.ts";
import { documentsIn } from "../client/publishing.ts";
import { approvalOf, isForStaff, openRequests } from "../client/requests.ts";
import { describe, isOver } from "../client/results.ts";
import { retry, retryFailed } from "../client/retrying.ts";
import { Starter } from "../client/starting.ts";
import { statusOf } from "../client/status.ts";
import { recordFix, recordsOf, retract, reviseObjective, sendMessage } from "../client/steering.ts";
import { actingAs } from "./acting.ts";

export function gatewayOperations(client: Client, colony: Colony): Operations<Delivery> {
  const plans = new Map(colony.plans.map((plan) => [digest(planDocument(plan, colony.parts).text), plan]));
  const { actions } = colony.parts;
  const acting = (caller: Caller, note?: string) => actingAs(caller, { note });
  const scopeOf = (mission: string) => client.find(mission)?.row.scope;
  const visible = <Item extends { mission: string }>(items: Item[], caller: AdmittedCaller) =>
    caller.scopes ? items.filter(({ mission }) => sees(caller, scopeOf(mission))) : items;
  const decided = async (operation: Promise<boolean>) => ({ decided: await operation });
  const inMission = (id: string, command: () => Promise<boolean>) => decided(find(client, id).then(command));

  async function pausing(paused: boolean, { mission, action, note }: RequestOf<"pause">, caller: AdmittedCaller) {
    if (mission === undefined && caller.scopes)
      throw new GatewayError(
        "not_permitted",
        `${caller.name} can pause and resume only single missions of its own scopes.`,
      );
    if (mission !== undefined && !sees(caller, (await find(client, mission)).row.scope)) throw noSuchMission(mission);
    return decided(setPause(client, paused, { mission, action, ...acting(caller, note) }));
  }

  return {
    colony: colony.name,
    passed: {
      status: (_request, { scopes }) => statusOf(client, scopes),
      start: missionStarter(client, colony),
      records: ({ id, ...page }) => find(client, id).then(() => recordsOf(client, id, page)),
      async send({ id, name, payload, messageId }) {
        const { row } = await find(client, id);
        // The logged schema has no refinements, so the plan's own is used while this release has that plan.
        const message = plans.get(row.plan)?.messages.find((each) => each.name === name) ?? name;
        return decided(sendMessage(client, id, message, payload, { id: messageId }));
      },
      revise: ({ id, objective }, caller) =>
        inMission(id, () => reviseObjective(client, id, objective, acting(caller))),
      retract: ({ id, evidence, note }, caller) =>
        inMission(id, () => retract(client, id, evidence, acting(caller, note))),
      release: ({ id, note }, caller) => inMission(id, () => release(client, id, acting(caller, note))),
      retry: ({ id, note }, caller) => inMission(id, () => retry(client, id, acting(caller, note))),
      retryFailed: ({ since, note, ...filter }, caller) =>
        retryFailed(client, {
          ...filter,
          scopes: caller.scopes,
          since: since ? Date.parse(since) : 0,
          ...acting(caller, note),
        }),
      label: ({ id, note, ...label }, caller) =>
        inMission(id, () => giveLabel(client, id, { ...label, ...acting(caller, note) })),
      labelRequests: async (_request, caller) => ({
        requests: await labelRequests(client, (mission) => sees(caller, scopeOf(mission))),
      }),
      cancel: ({ id, note }, caller) => inMission(id, () => cancel(client, id, acting(caller, note))),
      fix: ({ cause, note }, caller) => decided(recordFix(client, cause, acting(caller, note))),
      approvals: async (_request, caller) => ({ approvals: visible(await approvalsInFull(client, colony), caller) }),
      approve: ({ id, ...fields }, caller) => decided(answer(client, id, "approve", actingAs(caller, fields))),
      reject: ({ id, ...fields }, caller) => decided(answer(client, id, "reject", actingAs(caller, fields))),
      change: ({ id, input, ...fields }, caller) =>
        decided(answer(client, id, { change: input }, actingAs(caller, fields), actions)),
      effects: async (_request, caller) => ({ effects: visible(await openEffects(client, colony), caller) }),
      resolve: ({ id, note, ...how }, caller) => decided(settle(client, "person", id, how, acting(caller, note))),
      settle: ({ reference, note, ...how }, caller) =>
        decided(settle(client, "target", reference, how, acting(caller, note))),
      pause: (request, caller) => pausing(true, request, caller),
      resume: (request, caller) => pausing(false, request, caller),
    },
    catchUp: () => client.catchUp(),
    scopeOf(kind, id) {
      const mission =
        kind === "mission" ? id : client.views.map((view) => view.proposals.get(id)).find(Boolean)?.mission;
      return mission === undefined ? undefined : scopeOf(mission);
    },
    whyWaiting(mission) {
      const found = client.find(mission);
      return found && waitsNow(client, found)[0]?.reason;
    },
    progress: (request, signal) => progressOf(client, request, signal),
    async *story(mission, from) {
      const { view, partition, row } = await find(client, mission);
      const rest = (topic: EventTopic) =>
        row.spans[topic]
          .filter(([, last]) => last >= from[topic])
          .map(([first, last]): [number, number] => [Math.max(first, from[topic]), last]);
      const spans = { missions: rest("missions"), verdicts: rest("verdicts"), effects: rest("effects") };
      yield* storyOf(client.host.hub, view, partition, { ...row, spans });
    },
    describe: (proposal) => describeAction(actions, proposal),
    policy: () => client.views[0] && documentsIn(client.views[0])?.policy,
    narrate,
  };
}

function missionStarter(client: Client, colony: Colony): Operations<Delivery>["passed"]["start"] {
  const starter = new Starter(client, colony);
  const starts = new KeyedQueue();

  return ({ id, plan, input, ...terms }, caller) => {
    if (id === "." || id === "..") throw new GatewayError("invalid_request", `id: no URL can name "${id}"`);
    const [overridden] = Object.keys(terms);
    if (overridden && !(caller.scopes ?? [""]).every((scope) => mayIn(caller, scope, "operate")))
      throw new GatewayError("not_permitted", `${caller.name} needs the role operator to set the ${overridden}.`);
    const start = async () => {
      const started = await starter.start(input, { id, plan, by: caller.name, scopes: caller.scopes, ...terms });
      return { id: started, decided: client.find(started) !== undefined };
    };
    if (id === undefined || colony.scope === undefined) return start();
    // Other input may mean another scope and partition, whose orchestrator would not know that the id is taken.
    return starts.run(id, () => client.catchUp().then(start));
  };
}

export async function find(client: Client, mission: string): Promise<FoundMission> {
  await client.catchUp();
  const found = client.find(mission);
  if (!found) throw noSuchMission(mission);
  return found;
}

const waitsNow = (client: Client, { view, row }: FoundMission) => waitsOf(view, row, client.host.hub.clock.now());

async function progressOf(
  client: Client,
  request: RequestOf<"mission">,
  signal: AbortSignal,
): Promise<MissionProgress> {
  const { id, waitMs, until } = request;
  const { view, partition } = await find(client, id);
  const now = (): FoundMission => ({ view, partition, row: view.missions.must(id) });
  const nothingUnread = () => view.unread.count() === 0;
  const rests = () =>
    isOver(view, id) || (until === "waiting" && nothingUnread() && waitsNow(client, now()).length > 0);
  if (waitMs > 0 && !rests() && !signal.aborted) {
    const over = new AbortController();
    const cancelTimer = client.host.hub.clock.after(waitMs, () => over.abort());
    signal.addEventListener("abort", () => over.abort());
    await client.until(id, rests, over.signal).finally(cancelTimer);
  }
  const { waiting = [], ...result } = await describe(client, now(), waitsNow(client, now()));
  return { ...result, waiting };
}

async function approvalsInFull(client: Client, { parts }: Colony): Promise<ApiApproval[]> {
  return (await openRequests(client, isForStaff)).map((request) => {
    const { mission, task, proposer, barred, since, replaces } = request;
    const describe = (value: Payload) => describeAction(parts.actions, { ...request, value });
    return {
      ...approvalOf(request),
      ...{ task, proposer, barred, since: isoTime(since), scope: client.find(mission)?.row.scope ?? "" },
      text: describe(request.value),
      changedFrom: replaces ? { input: unpack(replaces.value), text: describe(replaces.value) } : null,
    };
  });
}

async function openEffects(client: Client, { parts }: Colony): Promise<OpenEffect[]> {
  await client.catchUp();
  const rows = client.views.flatMap((view) => view.proposals.values());
  const effects = rows.flatMap((row): OpenEffect | [] => {
    const { id, mission, kind, name, value, key, parked, reference, locks } = row;
    if (parked?.on !== "unknown" && parked?.on !== "target") return [];
    const what = {
      action: name,
      undo: kind === "undo",
      text: describeAction(parts.actions, row),
      input: unpack(value),
    };
    const state = parked.on === "unknown" ? "unknown" : "accepted";
    return { id, mission, ...what, key, since: isoTime(parked.since), state, reason: parked.reason, reference, locks };
  });
  return effects.sort((left, right) => left.since.localeCompare(right.since));
}
