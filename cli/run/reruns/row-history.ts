// What the log remembers of the rows of earlier files: which mission each became, and which rows were in a file together.
// No service reads this. It is kept on the artifacts topic, as chunks that start with a line of their own.
import type { Credential } from "../../../infra/keys/authority.ts";
import { Follower } from "../../../infra/shell/follower.ts";
import type { Host } from "../../../infra/shell/host.ts";
import type { Tables } from "../../../infra/shell/store.ts";
import { keyOf } from "../../../infra/shell/table.ts";
import type { Delivery } from "../../../infra/stream/delivery.ts";
import type { Fingerprint } from "../../input/fingerprint.ts";

/** The chunks of a user's value are JSON with no line break, so none can start like this. */
const HEADING = "input rows\n";
const CHUNK_LENGTH = 60_000;

export interface RowRecord {
  mission: string;
  /** The id that a file gave the row. It differs from `mission` if the row first ran without one. */
  id: string | null;
  inputHash: string;
  fingerprint: Fingerprint;
  /** A name that the rows of one file share, also with those appended to it later. */
  file: string;
  /** The user called the row an edit of one that had run, so its mission is never started. */
  isEdit: boolean;
}

export class RowHistory {
  readonly #host: Host;
  readonly #follower: Follower<ReturnType<typeof project>>;

  constructor(host: Host) {
    this.#host = host;
    this.#follower = new Follower(host, { name: "input-rows", layout: 1, partition: 0, project });
  }

  catchUp(): Promise<void> {
    return this.#host.hub.guard(this.#follower.catchUp());
  }

  ofMission(mission: string): RowRecord | undefined {
    return this.#follower.projection.records.get(mission);
  }

  withId(id: string): RowRecord | undefined {
    const alias = this.ofMission(this.#follower.projection.aliases.get(id) ?? id);
    return alias?.id === id ? alias : this.ofMission(id);
  }

  /** The oldest first. */
  withInput(inputHash: string): RowRecord[] {
    const { records, byInput } = this.#follower.projection;
    const all = (byInput.get(inputHash) ?? []).map((mission) => records.must(mission));
    return all.filter((record) => record.inputHash === inputHash);
  }

  *inFile(file: string): Generator<RowRecord> {
    const { records, byFile } = this.#follower.projection;
    for (const mission of byFile.scan(keyOf(file, ""))) yield records.must(mission);
  }

  /** Each record replaces the one for its mission. They are durable when this resolves. */
  async save(records: Iterable<RowRecord>, credential: Credential): Promise<void> {
    const writer = this.#host.hub.writer("artifacts", 0, credential);
    let text = HEADING;
    async function flush(): Promise<void> {
      if (text !== HEADING) writer.send({ type: "ChunkStored", text });
      text = HEADING;
      await writer.synced();
    }
    for (const record of records) {
      text += `${JSON.stringify(record)}\n`;
      if (text.length > CHUNK_LENGTH) await flush();
    }
    await flush();
  }

  finish(): Promise<void> {
    return this.#follower.finish();
  }

  close(): void {
    this.#follower.close();
  }
}

function project(tables: Tables) {
  const records = tables.paged<RowRecord>("records");
  const aliases = tables.paged<string>("aliases");
  const byInput = tables.paged<string[]>("byInput");
  const byFile = tables.paged<string>("byFile");

  function add(record: RowRecord): void {
    const { mission, id, inputHash, file } = record;
    const earlier = records.get(mission);
    records.set(mission, record);
    if (id !== null && id !== mission) aliases.set(id, mission);
    if (earlier) byFile.delete(keyOf(earlier.file, mission));
    byFile.set(keyOf(file, mission), mission);
    if (earlier?.inputHash === inputHash) return;
    if (!byInput.get(inputHash)) byInput.set(inputHash, []);
    byInput.edit(inputHash).push(mission);
  }

  function onEvent(delivery: Delivery): void {
    const { event, signer } = delivery as Delivery<"artifacts">;
    if (event.type !== "ChunkStored" || !event.text.startsWith(HEADING) || signer.kind !== "operator") return;
    for (const line of event.text.slice(HEADING.length).trimEnd().split("\n")) add(JSON.parse(line));
  }

  return { topics: ["artifacts"] as const, early: false, onEvent, records, aliases, byInput, byFile };
}
