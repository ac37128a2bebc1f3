// Sends lists of writes through the whole runtime under one policy: one mission each, on a store of its own.
import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { open } from "pawl";
import { airline, Fate } from "./colony.ts";
import type { Write } from "./dataset.ts";
import type { Database } from "./rows.ts";
import { Store } from "./store.ts";

const MISSIONS_AT_ONCE = 32;

export interface Script {
  userId: string;
  writes: Write[];
}

export interface Replayed {
  /** One for each write. */
  fates: Fate[];
  store: Store;
}

export interface ReplayOptions {
  /** Without it, the embedded log is used. */
  kafka?: { brokers: string[]; registry: string };
  onProgress?(policy: string, finished: number, total: number): void;
}

/** The results are in the order of the scripts. */
export async function replay(
  policy: "policy.yaml" | "no-rules.yaml",
  database: Database,
  scripts: Script[],
  { kafka, onProgress }: ReplayOptions = {},
): Promise<Replayed[]> {
  const stores = new Map<string, Store>();
  const storeOf = (mission: string) => {
    const store = stores.get(mission) ?? new Store(database);
    stores.set(mission, store);
    return store;
  };
  const colony = airline(fileURLToPath(new URL(policy, import.meta.url)), storeOf);
  const data = await mkdtemp(join(tmpdir(), "pawl-airline-"));
  try {
    const runtime = await open(colony, {
      data,
      ...(kafka && { ...kafka, prefix: `airline-${randomUUID().slice(0, 8)}` }),
    });
    const results: Replayed[] = [];
    const waiting = scripts.entries();
    let finished = 0;
    const work = async () => {
      for (const [index, { userId, writes }] of waiting) {
        const id = `episode-${index}`;
        const mission = await runtime.start({ user_id: userId, writes }, { id });
        const result = await mission.result();
        if (result.status !== "done") throw new Error(`a mission did not finish: ${JSON.stringify(result)}`);
        results[index] = { fates: Fate.array().parse(result.output), store: storeOf(id) };
        onProgress?.(policy, ++finished, scripts.length);
      }
    };
    try {
      await Promise.all(Array.from({ length: MISSIONS_AT_ONCE }, work));
    } finally {
      await runtime.close();
    }
    return results;
  } finally {
    await rm(data, { recursive: true, force: true });
  }
}
