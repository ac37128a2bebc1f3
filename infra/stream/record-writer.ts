// One writer's sequence of sealed records in one partition.
import { type Batch, FORMAT_VERSION, type Head } from "../../schemas/batches.ts";
import { isJournal } from "../../schemas/topics.ts";
import type { Credential } from "../keys/authority.ts";
import type { Clock } from "../time/clock.ts";
import { type Cursor, extended, past } from "./chain.ts";
import { type Delivery, deliveriesOf } from "./delivery.ts";
import type { OwnRecord } from "./feed.ts";
import { type PartitionAddress, SESSION_BYTES, seal, writerOf } from "./seal.ts";

export class RecordWriter {
  /** Its key and session. */
  readonly id: string;
  /** How many events it has numbered, and how many of those are confirmed. */
  numbered = 0;
  confirmed = 0;
  /** In a journal: another owner has claimed it, and nothing more of this one's counts. */
  fenced = false;
  heads: () => Head[] = () => [];
  readonly #address: PartitionAddress;
  readonly #credential: Credential;
  readonly #fields;
  #head = "";

  constructor(address: PartitionAddress, credential: Credential, clock: Clock, claim = { epoch: 0, core: 0 }) {
    this.#address = address;
    this.#credential = credential;
    const session = clock.random(SESSION_BYTES).toString("base64url");
    this.#fields = { format: FORMAT_VERSION, keyId: credential.signer.keyId, session, ...claim };
    this.id = writerOf(this.#fields);
  }

  /** Takes the chain up where its claim left it. */
  adopt({ count, head }: Cursor): void {
    this.numbered = count;
    this.confirmed = count;
    this.#head = head;
  }

  number(entry: Batch["entries"][number]): Delivery[] {
    const { topic } = this.#address;
    const first = { topic, writer: isJournal(topic) ? "" : this.id, number: this.numbered + 1 };
    const deliveries = deliveriesOf([entry], first, this.#credential.identity);
    this.numbered += deliveries.length;
    return deliveries;
  }

  /** With no deliveries, this is a claim. */
  seal(body: Buffer, deliveries: Delivery[]): OwnRecord {
    const [first, count, parent] = [deliveries[0]?.number ?? 0, deliveries.length, this.#head];
    const { format, keyId, session, epoch, core } = this.#fields;
    const fields = { format, keyId, session, epoch, core, first, count, parent };
    const { seal: sealed, digest } = seal(this.#address, fields, body, this.#credential.signer);
    const record = (read: OwnRecord["read"]) => ({ seal: sealed, body, read });
    if (!isJournal(this.#address.topic)) return record((before) => ({ cursor: past(before), deliveries }));
    if (count === 0) return record(() => undefined);
    const head = digest.toString("hex");
    this.#head = head;
    return record((before) =>
      before.head === parent ? { cursor: extended(past(before), count, head), deliveries } : undefined,
    );
  }
}
