// Reads a log once, as it stands, into the report's working tables.

import type { Host } from "../../infra/shell/host.ts";
import { breathe } from "../../infra/time/clock.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import type { Payload } from "../../schemas/events/parts.ts";
import type { Topic } from "../../schemas/topics.ts";
import { eventsOf } from "../audit/events.ts";
import type { Rubric } from "../reliability/gates.ts";
import type { Outline } from "../reliability/outline.ts";
import { derive } from "./derive.ts";
import { MissionsReader } from "./read-missions.ts";
import { VerdictsReader } from "./read-verdicts.ts";
import { Scratch } from "./scratch.ts";
import type { Selection } from "./selection.ts";

export interface Logged {
  scratch: Scratch;
  /** Each by its hash. */
  plans: Map<string, Outline>;
  rubrics: Map<string, Rubric>;
}

type Source = Pick<Host, "hub" | "artifacts">;

/** The tables are gone once `use` returns. */
export async function withLog<T>(host: Source, selection: Selection, use: (logged: Logged) => T): Promise<T> {
  const logged: Logged = { scratch: new Scratch(), plans: new Map(), rubrics: new Map() };
  try {
    await host.hub.guard(fill(host, selection, logged));
    derive(logged.scratch);
    return use(logged);
  } finally {
    logged.scratch.close();
  }
}

async function fill(
  { hub, artifacts }: Source,
  selection: Selection,
  { scratch, plans, rubrics }: Logged,
): Promise<void> {
  let lastId = 0;
  const desk = { scratch, nextId: () => ++lastId };
  const source = { log: hub.log, keyring: hub.keyring, logId: hub.logId, partitions: hub.partitions, threads: false };
  let records = 0;
  async function* events<T extends Topic>(topic: T, partition: number) {
    for await (const deliveries of eventsOf(source, topic, partition)) {
      yield deliveries;
      if (++records % 100 === 0) await breathe(hub.clock);
    }
  }

  // In this order, so that on a live log every attempt that has ended is read with its verdicts and votes.
  for (let partition = 0; partition < hub.partitions; partition++) {
    const missions = new MissionsReader(desk, partition, plans, selection);
    for await (const batch of events("missions", partition)) {
      for (const { event, entry } of batch) {
        const needed = payloadNeeded(event, selection);
        missions.take(event, entry.at, needed && (await artifacts.load(needed)));
      }
    }
    missions.finish();
    const verdicts = new VerdictsReader(desk, partition, rubrics);
    for await (const batch of events("verdicts", partition)) {
      for (const { event, entry } of batch) verdicts.take(event, entry.at);
    }
    for await (const batch of events("votes", partition)) {
      for (const { event, signer, entry } of batch) {
        if (signer.kind === "verifier") verdicts.takeVote(event, signer.principal, entry.at);
      }
    }
  }
}

function payloadNeeded(event: MissionEvent, { where = [], case: named, passed }: Selection): Payload | undefined {
  if (event.type === "MissionStarted" && (where.length > 0 || (named ?? passed) !== undefined)) return event.input;
  return event.type === "MissionClosing" && passed !== undefined ? event.output : undefined;
}
