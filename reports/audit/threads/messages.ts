// What an audit and a thread that replays one journal for it say to each other.
import type { Identity } from "../../../infra/keys/keyring.ts";
import type { LogPartition } from "../../../infra/shell/core.ts";
import type { Delivery } from "../../../infra/stream/delivery.ts";
import type { EventId } from "../../../schemas/batches.ts";
import type { Journal, Topic } from "../../../schemas/topics.ts";
import type { KeyHistory, OfferedRecord, ReplayCounts } from "../replay.ts";

export type ThreadRequest =
  | { type: "artifacts"; events: Pick<Delivery, "event">[] }
  | { type: "begin"; journal: Journal; place: Omit<LogPartition, "values">; keys: KeyHistory }
  | ({ type: "offer" } & VerifiedRecord)
  /** Checks the oldest of the journal's records that was offered and is not yet checked. */
  | { type: "check"; damaged: Topic[] }
  | { type: "finish" };

/** A record travels as bytes, since decoding it again costs less than copying its events. */
export interface VerifiedRecord extends Pick<OfferedRecord, "cursor"> {
  format: number;
  body: Uint8Array;
  first: EventId;
  signer: Identity;
  /** The number of its first event that no earlier record held. */
  from: number;
}

/** One for each request, in order. Only `finish` is answered with more than null. */
export type ThreadAnswer = { counts: ReplayCounts; problems: string[] } | null;
