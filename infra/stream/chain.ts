// The rules by which every reader of a journal arrives at the same history. They look at seals only, never at events.
import { createHash } from "node:crypto";
import { type OpenedSeal, writerOf } from "./seal.ts";

/** A reader's place in one partition. Inboxes use only `offset`. */
export interface Cursor {
  /** The next record to read. */
  offset: number;
  /** The claim in force, its holder, and the version of its core. */
  epoch: number;
  owner: string;
  core: number;
  /** How many events the chain holds, and its hash. */
  count: number;
  head: string;
  /** Unreadable records since the last link. Each is either junk or a link that was damaged. */
  suspects: number[];
}

export const START: Cursor = { offset: 0, epoch: 0, owner: "", core: 0, count: 0, head: "", suspects: [] };

/** The place one record on. Spelled out, since every reader makes one for each record, and a spread is slow. */
export function past({ offset, epoch, owner, core, count, head, suspects }: Cursor): Cursor {
  return { offset: offset + 1, epoch, owner, core, count, head, suspects };
}

/** The same place, once the chain holds `events` more and has this head. */
export function extended({ offset, epoch, owner, core, count }: Cursor, events: number, head: string): Cursor {
  return { offset, epoch, owner, core, count: count + events, head, suspects: [] };
}

export type Link =
  | { kind: "claim" | "batch"; cursor: Cursor }
  /** Harmless: a claim that lost, a former owner's write, or a write that landed twice. */
  | { kind: "void" }
  | { kind: "broken"; reason: string };

/** What an authentic record means after `cursor`. The cursor that it returns keeps the same offset. */
export function link(cursor: Cursor, seal: OpenedSeal): Link {
  const owner = writerOf(seal);
  if (seal.count === 0) {
    if (seal.epoch <= cursor.epoch) return { kind: "void" };
    // A claim adopts all before it and has no parent, so it cannot show that a suspect was only junk.
    if (cursor.suspects.length > 0) return { kind: "broken", reason: damaged(cursor) };
    const head = createHash("sha256").update(cursor.head).update(seal.digest).digest("hex");
    return { kind: "claim", cursor: { ...cursor, epoch: seal.epoch, owner, core: seal.core, head } };
  }
  if (seal.epoch < cursor.epoch) return { kind: "void" };
  const byOwner = seal.epoch === cursor.epoch && owner === cursor.owner;
  if (byOwner && seal.first + seal.count - 1 <= cursor.count) return { kind: "void" };
  if (byOwner && seal.parent === cursor.head && seal.first === cursor.count + 1) {
    return { kind: "batch", cursor: extended(cursor, seal.count, seal.digest.toString("hex")) };
  }
  const missing = "it does not follow the record before it: one was dropped, changed or moved";
  return { kind: "broken", reason: cursor.suspects.length > 0 ? damaged(cursor) : missing };
}

function damaged({ suspects }: Cursor): string {
  return `it follows the unreadable record at offset ${suspects[0]}, which may have been part of the chain`;
}
