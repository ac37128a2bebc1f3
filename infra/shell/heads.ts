// Each journal records how much of the others it has read. That shows a lost tail, which a chain alone cannot.

import type { Head } from "../../schemas/batches.ts";
import { FORMAT_VERSION } from "../../schemas/batches.ts";
import { JOURNALS, type Journal, WRITERS } from "../../schemas/topics.ts";
import { isSignedBy } from "../keys/keyring.ts";
import type { Cursor } from "../stream/chain.ts";
import { decode } from "../stream/codec.ts";
import type { Hub } from "../stream/hub.ts";
import { openSeal } from "../stream/seal.ts";

export const HEAD_HASH_DIGITS = 16;
/** How far back from a journal's end to look for a batch, past claims and junk. */
const LOOK_BACK_RECORDS = 16;

export interface SeenHead extends Head {
  witness: Journal;
}

/** What the latest batch of each other journal says of this one. */
export async function headsSeenOf(hub: Hub, journal: Journal, partition: number): Promise<SeenHead[]> {
  const others = JOURNALS.filter((other) => other !== journal);
  const said = await Promise.all(others.map((other) => latestHeads(hub, other, partition)));
  return said.flat().filter(({ topic }) => topic === journal);
}

async function latestHeads(hub: Hub, journal: Journal, partition: number): Promise<SeenHead[]> {
  const end = await hub.log.end(journal, partition);
  for (let offset = end - 1; offset >= Math.max(0, end - LOOK_BACK_RECORDS); offset--) {
    const [record] = await hub.log.read(journal, partition, offset);
    const seal = record && openSeal(hub.address(journal, partition), record);
    const signer = seal && hub.keyring.certificates.get(seal.keyId);
    if (!signer || seal.count === 0 || !WRITERS[journal].includes(signer.kind) || !isSignedBy(signer.key, seal))
      continue;
    // The reader of that journal reports a newer format.
    if (seal.format > FORMAT_VERSION) return [];
    return (decode(journal, seal.format, record.body).heads ?? []).map((head) => ({ ...head, witness: journal }));
  }
  return [];
}

export function lostTail({ witness, topic, count }: SeenHead, partition: number, found: Cursor): string {
  return `${topic}[${partition}] ends at offset ${found.offset} after event ${found.count}, but ${witness} has read it up to event ${count}: its tail is lost.`;
}
