// The keys of the committed logs follow from their names, so that no private key is committed.
import { createHash, createPrivateKey } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const PRINCIPALS = ["root", "operator", "orchestrator", "worker", "facts", "checker", "council", "executor", "ledger"];
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

export function writeKeys(data: string): void {
  mkdirSync(join(data, "keys"), { recursive: true });
  for (const name of PRINCIPALS) {
    const seed = createHash("sha256").update(name).digest();
    const key = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: "der", type: "pkcs8" });
    writeFileSync(join(data, "keys", `${name}.pem`), key.export({ type: "pkcs8", format: "pem" }));
  }
}
