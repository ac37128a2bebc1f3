// The `pawl keys` commands that show or end the log's trust in something.
import { type Certificate, isSignedBy } from "../../infra/keys/keyring.ts";
import { fingerprintOf } from "../../infra/keys/signer.ts";
import type { Host } from "../../infra/shell/host.ts";
import { openSeal } from "../../infra/stream/seal.ts";
import { InputError } from "../../schemas/errors.ts";
import type { Journal } from "../../schemas/topics.ts";
import type { CommonFlags } from "../flags/common.ts";
import { print, printJson, printTable } from "../output/terminal.ts";
import { withHost } from "../process/with-log.ts";

export const rootFingerprint = ({ hub }: Host) => fingerprintOf(hub.keyring.genesis?.rootKey ?? "");

/** Oldest first. */
export function keysOf({ hub }: Host, name: string): Certificate[] {
  return [...hub.keyring.certificates.values()].filter(({ principal }) => principal === name);
}

export function listKeys(flags: CommonFlags): Promise<void> {
  return withHost(flags, "guest", async (host) => {
    const keys = [...host.hub.keyring.certificates.values()].map(({ keyId, principal, kind, roles, ends }) => {
      const held = host.authority.held(principal)?.signer.keyId === keyId;
      return { id: keyId, name: principal, kind, roles, retired: ends !== undefined, held };
    });
    if (flags.json) return printJson({ logId: host.hub.logId, rootFingerprint: rootFingerprint(host), keys });
    print(`Root fingerprint: ${rootFingerprint(host)}`);
    print();
    const rows = keys.map(({ id, name, kind, roles, retired, held }) => {
      return [id, name, kind, retired ? "retired" : held ? "trusted, held here" : "trusted", roles.join(", ")];
    });
    printTable([["ID", "NAME", "KIND", "STATE", "ROLES"], ...rows]);
  });
}

export function retireKey(idOrName: string, flags: CommonFlags): Promise<void> {
  return withHost(flags, "guest", async (host) => {
    const byId = host.hub.keyring.certificates.get(idOrName);
    const trusted = (byId ? [byId] : keysOf(host, idOrName)).filter(({ ends }) => !ends);
    const [key] = trusted;
    if (!key) throw new InputError(`No trusted key goes by ${idOrName}. See pawl keys list.`);
    if (trusted.length > 1) {
      const ids = trusted.map(({ keyId }) => keyId).join(", ");
      throw new InputError(`${idOrName} has several keys. Give one of these ids, which are oldest first: ${ids}`);
    }
    await host.authority.retire(key);
    if (flags.json) printJson({ id: key.keyId, name: key.principal, retired: true });
    else print(`Retired the key ${key.keyId} of ${key.principal}. What it signed before now still verifies.`);
  });
}

export function voidRecord(journal: Journal, partition: number, offset: number, flags: CommonFlags): Promise<void> {
  return withHost(flags, "guest", async ({ hub, authority }) => {
    const place = `${journal}[${partition}] offset ${offset}`;
    const exists = partition < hub.partitions && offset < (await hub.log.end(journal, partition));
    const [record] = exists ? await hub.log.read(journal, partition, offset) : [];
    if (!record) throw new InputError(`There is no record at ${place}.`);
    const seal = openSeal(hub.address(journal, partition), record);
    const signer = seal && hub.keyring.certificates.get(seal.keyId);
    if (signer && isSignedBy(signer.key, seal)) {
      throw new InputError(`${place} is signed by ${signer.principal}. Only an unreadable record can be voided.`);
    }
    await authority.void(journal, partition, offset);
    if (flags.json) printJson({ topic: journal, partition, offset, voided: true });
    else print(`Voided ${place}.`);
  });
}
