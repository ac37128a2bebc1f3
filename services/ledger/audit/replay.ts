// Runs a core again over its journal's recorded inputs, and compares each decision with the one on record.
import { type Core, type CoreState, step } from "../../../infra/shell/core.ts";
import { temporaryStore } from "../../../infra/shell/store.ts";
import { encode } from "../../../infra/stream/codec.ts";
import type { Delivery } from "../../../infra/stream/delivery.ts";
import type { Hub } from "../../../infra/stream/hub.ts";
import { placeName } from "../../../infra/stream/reader.ts";
import type { EventId, JournalEntry } from "../../../schemas/batches.ts";
import { LogError, messageOf } from "../../../schemas/errors.ts";
import { clip } from "../../../schemas/events/parts.ts";
import type { Journal } from "../../../schemas/topics.ts";
import { Inputs } from "./inputs.ts";
import { scan } from "./scan.ts";

const SPILL_EVERY_ENTRIES = 10_000;

/** Throws a LogError at the first decision that differs. */
export async function replay<J extends Journal, State extends CoreState>(
  hub: Hub,
  core: Core<J, State>,
  partition: number,
  end: number,
  onDecision: () => void,
): Promise<void> {
  const { journal } = core;
  const store = temporaryStore(journal, core.version);
  const state = core.open(store, { logId: hub.logId, partition });
  const inputs = new Map(core.reads.map((topic) => [topic, new Inputs(scan(hub, topic, partition), core.takes)]));
  let decisions = 0;
  let lastAt = 0;

  async function causeOf(id: EventId): Promise<Delivery> {
    const input = await inputs.get(id.topic)?.next(id);
    if (input?.number === id.number) return input;
    const passedOver = input && input.number < id.number;
    throw new Error(
      passedOver
        ? `it passes over event ${input.number} of ${id.topic}`
        : `its cause, event ${id.number} of ${id.topic}, is not in the log`,
    );
  }

  async function check(entry: JournalEntry<J>): Promise<void> {
    const { at, timer, observed } = entry;
    if (at < lastAt) throw new Error("its time is before the last entry's");
    if (timer !== null && (state.timers.get(timer) ?? Number.POSITIVE_INFINITY) > at)
      throw new Error(`its timer, ${timer}, was not due`);
    lastAt = at;
    const events = step(core, state, { at, cause: entry.cause && (await causeOf(entry.cause)), timer, observed });
    // Compared as stored, since Avro cannot keep half of a surrogate pair.
    if (encode(journal, { entries: [entry] }).equals(encode(journal, { entries: [{ ...entry, events }] }))) return;
    const show = (value: unknown) => clip(JSON.stringify(value), 600);
    throw new Error(`it records ${show(entry.events)}, but the core decides ${show(events)}`);
  }

  try {
    for await (const { cursor, deliveries } of scan(hub, journal, partition, end)) {
      try {
        if (cursor.epoch > 0 && cursor.core !== core.version)
          throw new Error(`it was decided by core ${cursor.core}, and this release has core ${core.version}`);
        for (const { entry } of deliveries.filter(({ opensEntry }) => opensEntry)) {
          await check(entry as JournalEntry<J>);
          onDecision();
          if (++decisions % SPILL_EVERY_ENTRIES === 0) store.stage();
        }
      } catch (error) {
        throw error instanceof LogError
          ? error
          : new LogError(`${placeName({ topic: journal, partition }, cursor.offset - 1)}: ${messageOf(error)}.`);
      }
    }
  } finally {
    store.close();
  }
}
