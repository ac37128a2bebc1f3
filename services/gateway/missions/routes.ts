// The routes that read missions.
import type { Follower } from "../../../infra/shell/follower.ts";
import type { Host } from "../../../infra/shell/host.ts";
import type { Delivery } from "../../../infra/stream/delivery.ts";
import { CONTRACTS } from "../../../schemas/api/contracts.ts";
import { GatewayError, noSuchMission } from "../../../schemas/api/errors.ts";
import type { Operations } from "../../../schemas/api/operations.ts";
import type { Event } from "../../../schemas/api/shapes.ts";
import { unpack } from "../../../schemas/events/parts.ts";
import { eventOf } from "../events/event.ts";
import { type Route, route } from "../route.ts";
import { listMissions, summaryOf } from "./list.ts";
import { type Index, rowKey } from "./state.ts";

export function missionRoutes(host: Host, followers: Follower<Index>[], operations: Operations<Delivery>): Route[] {
  const { hub, artifacts } = host;
  const indexes = followers.map(({ projection }) => projection);
  const catchUp = () => hub.guard(Promise.all([operations, ...followers].map((reader) => reader.catchUp())));

  async function find(id: string) {
    await catchUp();
    for (const [partition, index] of indexes.entries()) {
      const start = index.starts.get(id);
      if (start) return { partition, index, start, row: index.rows.must(rowKey(start.number)) };
    }
    throw noSuchMission(id);
  }

  return [
    route("missions", CONTRACTS.missions, async (request, { signal }) => {
      await catchUp();
      return listMissions({ indexes, clock: hub.clock, whyWaiting: operations.whyWaiting }, request, signal);
    }),

    route("mission", CONTRACTS.mission, async (request, { signal }) => {
      const progress = await operations.progress(request, signal);
      const { row, start } = await find(request.id);
      // The index may be a moment ahead of the progress, which then decides, so that `done` always has its output.
      const asRead = progress.status === "waiting" ? ({ ...row, stage: "open", endedAt: null } as const) : row;
      const summary = summaryOf(asRead, progress.waiting[0]?.reason);
      return { ...summary, input: await artifacts.load(start.input), ...progress, status: summary.status };
    }),

    route("plan", CONTRACTS.plan, async ({ id }) => {
      const { index, start } = await find(id);
      return { hash: start.plan, graph: unpack(index.plans.must(start.plan).graph) };
    }),

    route("story", CONTRACTS.story, async ({ id, limit, cursor = "0.0.0" }) => {
      const { partition } = await find(id);
      const told = toldBefore(cursor);
      const events: Event[] = [];
      for await (const delivery of operations.story(id)) {
        if (delivery.number <= (told[delivery.topic] ?? 0)) continue;
        if (events.length === limit) return { events, next: Object.values(told).join(".") };
        events.push(eventOf(delivery, partition, operations));
        told[delivery.topic] = delivery.number;
      }
      return { events, next: null };
    }),
  ];
}

/** A story's cursor is the number of the last event told of each journal, which no later event can shift. */
function toldBefore(cursor: string): Record<string, number> {
  const [, missions, verdicts, effects] = /^(\d{1,15})\.(\d{1,15})\.(\d{1,15})$/.exec(cursor) ?? [];
  if (!missions) throw new GatewayError("invalid_request", "cursor: give the `next` of an earlier page");
  return { missions: Number(missions), verdicts: Number(verdicts), effects: Number(effects) };
}
