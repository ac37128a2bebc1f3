import { expect, test } from "vitest";
import type { Log } from "../../../infra/log/port.ts";
import { describeKafka } from "../../support/kafka.ts";
import { eventually } from "./contract.ts";
import { adminOf, created, freshOptions, open } from "./kafka-logs.ts";
import { runProgram } from "./programs.ts";

const ALL = [0, 1, 2, 3];

async function hold(log: Log, role: string) {
  let share: number[] = [];
  const lease = await log.lease(role, (partitions) => {
    share = partitions;
  });
  return { lease, share: () => share };
}

describeKafka("leases on Kafka", () => {
  test("two holders split the partitions, and one takes them all when the other releases", async () => {
    const options = freshOptions();
    const first = await hold(await created(options, 4), "council");
    const second = await hold(await open(options), "council");
    await eventually(() =>
      expect([first.share(), second.share()]).toEqual([
        [0, 1],
        [2, 3],
      ]),
    );

    await first.lease.release();
    const { groups } = await (await adminOf(options)).describeGroups([`${options.prefix}.council`]);
    expect(groups[0]?.members).toHaveLength(1);
    await eventually(() => expect(second.share()).toEqual(ALL));
  });

  test("each role shares out the partitions by itself", async () => {
    const log = await created(freshOptions(), 4);
    const holders = [await hold(log, "verifier.fraud"), await hold(log, "verifier.tone")];
    expect(holders.map(({ share }) => share())).toEqual([ALL, ALL]);
  });

  test("a frozen holder loses its share, gets one again when it wakes, and loses it when killed", async () => {
    const options = freshOptions();
    const survivor = await hold(await created(options, 4), "executor");
    const other = runProgram("kafka-member", [JSON.stringify({ ...options, logger: undefined }), "4", "executor"]);
    await eventually(() => expect(other.lines).toEqual(["4", "[2,3]"]));
    await eventually(() => expect(survivor.share()).toEqual([0, 1]));

    other.process.kill("SIGSTOP");
    await eventually(() => expect(survivor.share()).toEqual(ALL));
    other.process.kill("SIGCONT");
    await eventually(() => expect(other.lines).toEqual(["4", "[2,3]", "[2,3]"]));
    await eventually(() => expect(survivor.share()).toEqual([0, 1]));
    other.process.kill("SIGKILL");
    await eventually(() => expect(survivor.share()).toEqual(ALL));
  });
});
