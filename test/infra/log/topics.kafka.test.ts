import kafkajs from "kafkajs";
import { expect, test } from "vitest";
import { portableSettings, settingsFor, unsafeSettings } from "../../../infra/log/kafka/settings.ts";
import { InputError, LogError } from "../../../schemas/errors.ts";
import { TOPICS } from "../../../schemas/topics.ts";
import { claimPorts } from "../../../scripts/kafka/servers.ts";
import { describeKafka } from "../../support/kafka.ts";
import { neverAborted } from "./contract.ts";
import { adminOf, created, freshOptions, open } from "./kafka-logs.ts";
import { runProgram } from "./programs.ts";

describeKafka("opening", () => {
  test("brokers that cannot be reached are named", async () => {
    const [port] = await claimPorts([0]);
    const opening = open(freshOptions({ brokers: [`127.0.0.1:${port}`] }));
    await expect(opening).rejects.toThrow(LogError);
    await expect(opening).rejects.toThrow(new RegExp(`Cannot reach Kafka at 127.0.0.1:${port}: .*ECONNREFUSED`));
  });

  test("one broker that answers is enough", async () => {
    const [port] = await claimPorts([0]);
    const options = freshOptions();
    const log = await open({ ...options, brokers: [`127.0.0.1:${port}`, ...options.brokers] });
    expect(await log.create(1)).toBe(1);
  });

  test.each([{ brokers: [] }, { brokers: ["localhost"] }, { prefix: "two words" }])("%j is bad input", async (bad) => {
    await expect(open(freshOptions(bad))).rejects.toThrow(InputError);
  });

  test("reading a log that does not exist says so, and creates nothing", async () => {
    const options = freshOptions();
    const log = await open(options);
    for (const read of [
      () => log.read("keys", 0, 0),
      () => log.end("keys", 0),
      () => log.wait("keys", 0, 0, neverAborted()),
    ]) {
      const reading = read();
      await expect(reading).rejects.toThrow(InputError);
      await expect(reading).rejects.toThrow(`There is no Pawl log under the prefix "${options.prefix}"`);
    }
    expect(await (await adminOf(options)).listTopics()).not.toContain(`${options.prefix}.keys`);
  });
});

describeKafka("creating topics", () => {
  test("they keep their records for good", async () => {
    const options = freshOptions();
    await created(options);
    const { resources } = await (await adminOf(options)).describeConfigs({
      includeSynonyms: false,
      resources: TOPICS.map((topic) => ({
        type: kafkajs.ConfigResourceTypes.TOPIC,
        name: `${options.prefix}.${topic}`,
      })),
    });
    expect(resources).toHaveLength(TOPICS.length);
    for (const { configEntries } of resources) {
      expect(Object.fromEntries(configEntries.map((entry) => [entry.configName, entry.configValue]))).toMatchObject({
        "cleanup.policy": "delete",
        "retention.ms": "-1",
        "retention.bytes": "-1",
        "unclean.leader.election.enable": "false",
        "compression.type": "producer",
      });
    }
  });

  test("six processes that want different partition counts agree on one, and exit", async () => {
    const { logger: _, ...options } = freshOptions();
    const programs = ["1", "2", "3", "1", "2", "3"].map((count) =>
      runProgram("kafka-member", [JSON.stringify(options), count]),
    );
    expect(await Promise.all(programs.map(({ exited }) => exited))).toEqual([0, 0, 0, 0, 0, 0]);
    expect(new Set(programs.flatMap(({ lines }) => lines)).size).toBe(1);
  });

  test.each([
    ["retention.ms", "604800000"],
    ["retention.bytes", "1000000000"],
    ["cleanup.policy", "compact"],
    ["unclean.leader.election.enable", "true"],
    ["flush.messages", "1000"],
    ["max.message.bytes", "100000"],
  ])("an existing topic with %s=%s is refused", async (name, value) => {
    const options = freshOptions();
    const configEntries = Object.entries({ ...settingsFor(1), [name]: value }).map(([name, value]) => ({
      name,
      value,
    }));
    const topic = { topic: `${options.prefix}.effects`, numPartitions: 1, replicationFactor: 1, configEntries };
    await (await adminOf(options)).createTopics({ topics: [topic], waitForLeaders: false });
    await expect(created(options)).rejects.toThrow(`${options.prefix}.effects: ${name} is ${value} and must be`);
  });

  test("a replicated topic that acknowledges with one copy is unsafe", () => {
    const settings = { ...settingsFor(3), "min.insync.replicas": "1" };
    expect(unsafeSettings(settings, 3)).toEqual(["min.insync.replicas is 1 and must be at least 2"]);
  });

  test("a setting that the cluster fixes can be vouched for, unless it drops records", () => {
    const settings = { ...settingsFor(3), "min.insync.replicas": "1", "retention.ms": "1000" };
    expect(unsafeSettings(settings, 3, ["min.insync.replicas", "retention.ms"])).toEqual([
      "retention.ms is 1000 and must be -1",
    ]);
  });

  test("what Confluent Cloud and Redpanda document of their topics is safe (simulated)", () => {
    const confluent = { ...portableSettings(settingsFor(3), []), "compression.type": "producer" };
    expect(unsafeSettings(confluent, 3)).toEqual([]);
    const { "min.insync.replicas": _, ...common } = confluent;
    const redpanda = { ...common, "redpanda.remote.write": "false", "write.caching": "false" };
    expect([unsafeSettings(redpanda, 3), unsafeSettings(redpanda, 1)]).toEqual([[], []]);
    expect(unsafeSettings({ ...redpanda, "write.caching": "true" }, 1)).toEqual([
      expect.stringContaining("write.caching is true"),
    ]);
  });

  test("a topic that has been given more partitions is refused", async () => {
    const options = freshOptions();
    const log = await created(options, 2);
    const topic = `${options.prefix}.votes`;
    await (await adminOf(options)).createPartitions({ topicPartitions: [{ topic, count: 3 }] });
    await expect.poll(() => log.end("votes", 2), { timeout: 30_000 }).toBe(0);
    await expect(log.create(2)).rejects.toThrow(`${topic}: it has 3 partitions and must have 2`);
  });
});
