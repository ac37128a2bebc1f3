// One writer's sequence of sealed records in one partition.
import { type Batch, FORMAT_VERSION, type Head } from "../../schemas/batches.ts";
import { isJournal } from "../../schemas/topics.ts";
import type { Clock } from "../clock.ts";
import type { Credential } from "../keys/authority.ts";
import type { Cursor } from "./chain.ts";
import { type Delivery, deliveriesOf } from "./delivery.ts";
import type { OwnRecord } from "./feed.ts";
import { type Address, SESSION_BYTES, seal, writerOf } from "./seal.ts";

export class Author {
  /** Its key and session. */
  readonly id: string;
  /** How many events it has numbered, and how many of those are confirmed. */
  numbered = 0;
  confirmed = 0;
  /** In a journal: another owner has claimed it, and nothing more of this one's counts. */
  fenced = false;
  heads: () => Head[] = () => [];
  readonly #address: Address;
  readonly #credential: Credential;
  readonly #fields;
  #head = "";

  constructor(address: Address, credential: Credential, clock: Clock, claim = { epoch: 0, core: 0 }) {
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
    const record = seal(this.#address, { first, count, parent, ...this.#fields }, body, this.#credential.signer);
    if (!isJournal(this.#address.topic)) {
      return { read: (before) => ({ cursor: { ...before, offset: before.offset + 1 }, deliveries }), ...record };
    }
    if (count === 0) return { read: () => undefined, ...record };
    const head = record.digest.toString("hex");
    this.#head = head;
    const after = (before: Cursor) => ({
      ...before,
      offset: before.offset + 1,
      count: before.count + count,
      head,
      suspects: [],
    });
    return {
      read: (before) => (before.head === parent ? { cursor: after(before), deliveries } : undefined),
      ...record,
    };
  }
}
