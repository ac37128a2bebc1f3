// Which journals a key owns at present.
import { JOURNALS, WRITERS } from "../../schemas/topics.ts";
import type { Log } from "../log/port.ts";
import { START } from "../stream/chain.ts";
import { RecordChecker } from "../stream/record-checker.ts";
import { openSeal, type PartitionAddress } from "../stream/seal.ts";
import type { Certificate, Genesis, Keyring } from "./keyring.ts";

/** Each as `verdicts[0]`. */
export async function claimsOf(key: Certificate, log: Log, keyring: Keyring, genesis: Genesis): Promise<string[]> {
  const claims: string[] = [];
  for (const topic of JOURNALS.filter((journal) => WRITERS[journal].includes(key.kind))) {
    for (let partition = 0; partition < genesis.partitions; partition++) {
      const owner = await owningKey({ logId: genesis.logId, topic, partition }, log, keyring);
      if (owner === key.keyId) claims.push(`${topic}[${partition}]`);
    }
  }
  return claims;
}

/** A claim has no parent, so the batches between claims need not be checked. */
async function owningKey(address: PartitionAddress, log: Log, keyring: Keyring): Promise<string | undefined> {
  const reader = new RecordChecker(address, keyring);
  let [epoch, offset] = [0, 0];
  let owner: string | undefined;
  for (;;) {
    const page = await log.read(address.topic, address.partition, offset);
    if (page.length === 0) return owner;
    await reader.prepare(page);
    for (const record of page) {
      const seal = openSeal(address, record);
      if (seal?.count !== 0) continue;
      const { cursor } = reader.read({ ...START, epoch, offset: record.offset }, record);
      if (cursor.epoch > epoch) [epoch, owner] = [cursor.epoch, seal.keyId];
    }
    offset += page.length;
  }
}
