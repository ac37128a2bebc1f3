// The rows that earlier runs were given. Those from before the log kept records of rows are known by their missions.
import type { Client } from "../../../sdk/runtime/client/client.ts";
import { inputHashOf } from "../../input/ids.ts";
import type { EarlierRows } from "./matches.ts";
import type { RowHistory, RowRecord } from "./row-history.ts";

/** The rows that have no record count as one file, with this name. */
const UNRECORDED = "";

export class Earlier {
  readonly #client: Client;
  readonly #history: RowHistory;
  readonly #followsOtherPlan: (mission: string) => boolean;

  constructor(client: Client, history: RowHistory, followsOtherPlan: (mission: string) => boolean) {
    this.#client = client;
    this.#history = history;
    this.#followsOtherPlan = followsOtherPlan;
  }

  hasRun({ mission, isEdit }: RowRecord): boolean {
    return isEdit || this.#client.find(mission) !== undefined;
  }

  /** Its mission, and what became of it. */
  describe({ mission, isEdit }: RowRecord): string {
    const row = isEdit ? undefined : this.#client.find(mission)?.row;
    if (!row) return "an earlier edit";
    return `${mission}, ${row.ended ? row.closing : "still open"}`;
  }

  rowsWithInput(inputHash: string): EarlierRows {
    return {
      withId: (id) => this.#history.withId(id) ?? (this.#client.find(id) && unrecorded(id, id, inputHash)),
      withInput: () => [...this.#unrecordedWithInput(inputHash), ...this.#history.withInput(inputHash)],
      hasRun: (record) => this.hasRun(record),
      followsOtherPlan: ({ mission }) => this.#followsOtherPlan(mission),
    };
  }

  *inFile(file: string): Generator<RowRecord> {
    if (file !== UNRECORDED) return yield* this.#history.inFile(file);
    for (const view of this.#client.views) {
      for (const [mission] of view.missions.pairs("row-")) {
        const inputHash = inputHashOf(mission);
        if (inputHash && !this.#history.ofMission(mission)) yield unrecorded(mission, null, inputHash);
      }
    }
  }

  /** The derived ids that no row has had. */
  *freeIds(inputHash: string): Generator<string, never> {
    for (let count = 1; ; count++) {
      const id = numbered(inputHash, count);
      if (!this.#history.ofMission(id) && !this.#client.find(id)) yield id;
    }
  }

  *#unrecordedWithInput(inputHash: string): Generator<RowRecord> {
    for (let count = 1; this.#client.find(numbered(inputHash, count)); count++) {
      const mission = numbered(inputHash, count);
      if (!this.#history.ofMission(mission)) yield unrecorded(mission, null, inputHash);
    }
  }
}

function numbered(inputHash: string, count: number): string {
  return count === 1 ? inputHash : `${inputHash}-${count}`;
}

function unrecorded(mission: string, id: string | null, inputHash: string): RowRecord {
  return { mission, id, inputHash, fingerprint: {}, file: UNRECORDED, isEdit: false };
}
