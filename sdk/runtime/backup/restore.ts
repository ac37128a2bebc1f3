// Declares that a log was restored from a backup, so that no effect is sent that may have been sent already.

import { OPERATOR } from "../../../infra/keys/keyring.ts";
import type { Host } from "../../../infra/shell/host.ts";
import { eachPartition } from "../../../infra/shell/running.ts";
import { InputError } from "../../../schemas/errors.ts";

/**
 * Pauses the colony, and puts every effect in doubt until `endRestore`. It needs the root key. Stop every process that
 * ran on the lost log first, because Pawl assumes that none of them sent anything after this call.
 */
export async function beginRestore(host: Host): Promise<void> {
  await host.authority.declareRestore(host.hub.clock.now(), true);
  await pauseColony(host, "the log was restored from a backup");
}

/** Writes the pause command without waiting for a council to take it. It reads no view, and so needs no cache. */
export async function pauseColony({ hub, authority }: Host, reason: string): Promise<void> {
  const credential = await authority.credential(OPERATOR);
  const by = { name: OPERATOR.principal, roles: [] };
  for (const writer of eachPartition(hub, (partition) => hub.writer("commands", partition, credential))) {
    writer.send({ type: "SetPause", kind: "colony", name: "", paused: true, reason, by });
  }
  await hub.guard(hub.synced());
}

/** Declares that no work from the lost part of the log will run again, so new effects no longer start in doubt. */
export async function endRestore({ hub, authority }: Host): Promise<void> {
  const { restore } = hub.keyring;
  if (!restore?.open) throw new InputError(`No restore of ${hub.log.location} is under way.`);
  await authority.declareRestore(restore.at, false);
}
