// Arguments: folder, mode, rounds, body size. Each round appends to two topics in one synchronous run.
import { randomBytes } from "node:crypto";
import { writeSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { openEmbeddedLog } from "../../../../infra/log/embedded/log.ts";
import { messageOf } from "../../../../schemas/errors.ts";

const [directory = "", mode, rounds, bodyBytes] = process.argv.slice(2);
const log = await openEmbeddedLog(directory, mode === "guest" ? "guest" : "owner");
await log.create(1);
const append = (topic: "commands" | "votes", bytes: number) =>
  log.append(topic, 0, { seal: Buffer.from(String(process.pid)), body: randomBytes(bytes) }).catch(messageOf);

for (let round = 0; round < Number(rounds); round++) {
  const outcomes = await Promise.all([append("commands", 10), append("votes", Number(bodyBytes))]);
  writeSync(1, `${outcomes.join("|")}\n`);
  if (typeof outcomes[0] === "string") {
    writeSync(1, `${await append("commands", 1)}\n`);
    break;
  }
  await nextTurn();
}
await log.close();
