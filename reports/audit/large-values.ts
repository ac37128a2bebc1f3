// The large values of a log, for cores that are run again outside any service.

import { projectArtifacts } from "../../infra/shell/artifacts.ts";
import { LargeValues } from "../../infra/shell/large-values.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import { eventsOf } from "./events.ts";
import type { StagedTables } from "./memory.ts";
import type { SignedLog } from "./pages.ts";
import type { SavedReading } from "./partition-audit.ts";

type ArtifactEvents = Pick<Delivery, "event">[];

/** Reads what the `artifacts` topic holds now. `onRead` is given the events too. */
export async function largeValuesOf(
  source: SignedLog,
  tables: StagedTables,
  onRead?: (events: ArtifactEvents) => Promise<unknown>,
): Promise<LargeValues> {
  const { values, add } = largeValuesIn(tables);
  const readings = tables.resident<SavedReading>("reading");
  const place = { saved: readings.get("") };
  for await (const deliveries of eventsOf(source, "artifacts", 0, place)) {
    add(deliveries);
    await onRead?.(deliveries);
  }
  if (place.saved) readings.set("", place.saved);
  tables.stage();
  return values;
}

/** Whatever a core stores is kept in `tables`, and not in the log. */
export function largeValuesIn(tables: StagedTables) {
  const { onEvent, textOf } = projectArtifacts(tables);
  const values = new LargeValues({
    textOf,
    put(hash, chunks) {
      for (const [, text] of chunks) onEvent({ event: { type: "ChunkStored", text } });
      onEvent({ event: { type: "ArtifactStored", hash, chunks: chunks.map(([name]) => name) } });
    },
  });
  function add(events: ArtifactEvents): void {
    events.forEach(onEvent);
    tables.stage();
  }
  return { values, add };
}
