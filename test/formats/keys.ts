// The keys of the committed logs follow from their names, so that no private key is committed.
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { privateKeyFromSeed } from "../../infra/keys/signer.ts";

const PRINCIPALS = ["root", "operator", "orchestrator", "worker", "facts", "checker", "council", "executor", "ledger"];

export function writeKeys(data: string): void {
  mkdirSync(join(data, "keys"), { recursive: true });
  for (const name of PRINCIPALS) {
    const key = privateKeyFromSeed(createHash("sha256").update(name).digest());
    // Written here and not by the vault, so that a change to its files is noticed.
    writeFileSync(join(data, "keys", `${name}.pem`), key.export({ type: "pkcs8", format: "pem" }));
  }
}
