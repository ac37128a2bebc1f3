// Arguments: the log's options as JSON, a partition count, and optionally a role to hold until it is killed.
import { pino } from "pino";
import { openKafkaLog } from "../../../../infra/log/kafka/log.ts";

const [options = "", partitions, role] = process.argv.slice(2);
const log = await openKafkaLog({ ...JSON.parse(options), logger: pino({ level: "silent" }) });
console.log(await log.create(Number(partitions)));
if (role) {
  await log.lease(role, (share) => console.log(JSON.stringify(share)));
} else {
  // Neither of these may keep the process alive once the log is closed.
  void log.wait("effects", 0, 0, new AbortController().signal);
  await log.end("effects", 0);
  await log.close();
}
