// The large values of a log, for cores that are run again outside any service.

import { projectArtifacts } from "../../infra/shell/artifacts.ts";
import { LargeValues } from "../../infra/shell/large-values.ts";
import type { Store } from "../../infra/shell/store.ts";
import { eventsOf } from "./events.ts";
import type { SignedLog } from "./pages.ts";

/** Reads what the `artifacts` topic holds now. Whatever a core then stores is kept in `store`, and not in the log. */
export async function largeValuesOf(source: SignedLog, store: Store): Promise<LargeValues> {
  const { onEvent, textOf } = projectArtifacts(store);
  for await (const deliveries of eventsOf(source, "artifacts", 0)) {
    deliveries.forEach(onEvent);
    store.stage();
  }
  return new LargeValues({
    textOf,
    put(hash, chunks) {
      for (const [, text] of chunks) onEvent({ event: { type: "ChunkStored", text } });
      onEvent({ event: { type: "ArtifactStored", hash, chunks: chunks.map(([name]) => name) } });
    },
  });
}
