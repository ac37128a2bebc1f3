import { createServer } from "node:http";
import { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import avsc from "avsc";
import { expect, onTestFinished, test } from "vitest";
import { LogError, messageOf } from "../../../schemas/errors.ts";
import { claimPorts } from "../../../scripts/kafka/servers.ts";
import { describeKafka } from "../../support/kafka.ts";
import { neverAborted, record, stored } from "./contract.ts";
import { adminOf, created, freshOptions, open, plainClient, schemasWith, sendAsStranger } from "./kafka-logs.ts";

const EMPTY = Buffer.alloc(0);

describeKafka("records on Kafka", () => {
  test.each([
    ["a record", "refunded"],
    ["a compressed record", "refunded ".repeat(1_000)],
  ])("an ordinary consumer decodes %s through the registry, and finds the seal in a header", async (_what, text) => {
    const options = freshOptions();
    const body = avsc.Type.forSchema(options.schemas.effects as avsc.Schema).toBuffer({ text });
    await (await created(options)).append("effects", 0, { seal: Buffer.from("signed"), body });

    const consumer = plainClient(options).consumer({ groupId: options.prefix, maxWaitTimeInMs: 100 });
    onTestFinished(() => consumer.disconnect());
    await consumer.subscribe({ topic: `${options.prefix}.effects`, fromBeginning: true });
    const message = await new Promise<{ value: Buffer | null; headers?: object }>((resolve, reject) => {
      consumer.run({ eachMessage: async ({ message }) => resolve(message) }).catch(reject);
    });
    expect(message.headers).toEqual({ "pawl-seal": Buffer.from("signed") });
    const decoded = await new SchemaRegistry({ host: options.registry }).decode(message.value ?? EMPTY);
    expect({ ...decoded }).toEqual({ text });
  });

  test("foreign records keep their offsets, and come back raw with an empty seal", async () => {
    const options = freshOptions();
    const log = await created(options);
    const framed = Buffer.from([0, 0, 0, 0, 1, 42]);
    const foreign = [
      { value: framed },
      { value: null, headers: { "pawl-seal": "seal" } },
      { value: Buffer.from("plain text"), headers: { "pawl-seal": "seal" } },
      { value: Buffer.from([0, 0]), headers: { "pawl-seal": "seal" } },
      { value: framed, headers: { "pawl-seal": ["one", "two"] } },
    ];
    await sendAsStranger(options, "commands", foreign);
    await log.append("commands", 0, record("ours"));
    const all = [
      ...foreign.map(({ value }, offset) => ({ offset, seal: EMPTY, body: value ?? EMPTY })),
      stored(5, "ours"),
    ];
    expect(await log.read("commands", 0, 0)).toEqual(all);
    expect(await log.wait("commands", 0, 3, neverAborted())).toEqual(all.slice(3));
  });

  test("a stranger's batch that would unpack to 40 MB keeps its offsets, and is not unpacked", async () => {
    const options = freshOptions();
    const log = await created(options);
    await sendAsStranger(options, "commands", [
      { value: Buffer.alloc(20_000_000) },
      { value: Buffer.alloc(20_000_000) },
    ]);
    await log.append("commands", 0, record("ours"));
    expect(await log.read("commands", 0, 1)).toEqual([{ offset: 1, seal: EMPTY, body: EMPTY }]);
    expect(await log.read("commands", 0, 2)).toEqual([stored(2, "ours")]);
  });

  test("deleted records are an error, and are never skipped", async () => {
    const options = freshOptions();
    const log = await created(options);
    for (const text of ["a", "b", "c"]) await log.append("missions", 0, record(text));
    const admin = await adminOf(options);
    const topic = `${options.prefix}.missions`;
    await admin.fetchTopicOffsets(topic);
    await admin.deleteTopicRecords({
      topic,
      partitions: [{ partition: 0, offset: "2" }],
    });
    await expect(log.read("missions", 0, 0)).rejects.toThrow(/lost its records before offset 2/);
    await expect(log.wait("missions", 0, 1, neverAborted())).rejects.toThrow(/lost its records before offset 2/);
  });

  test("a burst of reads is answered in full", async () => {
    const log = await created(freshOptions());
    await log.append("votes", 0, record("a"));
    const pages = await Promise.all(Array.from({ length: 200 }, () => log.read("votes", 0, 0)));
    expect(pages).toEqual(new Array(200).fill([stored(0, "a")]));
  });
});

describeKafka("the schema registry", () => {
  test("while it is down, reads work and appends fail without its password; then appends resume", async () => {
    const options = freshOptions();
    await (await created(options)).append("votes", 0, record("a"));
    const [port] = await claimPorts([0]);
    const log = await open({ ...options, registry: `http://someone:hunter2@127.0.0.1:${port}` });
    expect(await log.read("votes", 0, 0)).toEqual([stored(0, "a")]);
    const failure = await log.append("votes", 0, record("b")).catch((error: unknown) => error);
    expect(failure).toBeInstanceOf(LogError);
    expect(messageOf(failure)).toMatch(`schema registry at http://127.0.0.1:${port}: connect ECONNREFUSED`);
    expect(messageOf(failure)).not.toMatch("hunter2");

    // It never answers the first request, which only a time-out gets past.
    const credentials: unknown[] = [];
    const standIn = createServer((request, response) => {
      if (credentials.push(request.headers.authorization) === 1) return;
      response.setHeader("content-type", "application/json").end('{"id":7}');
    }).listen(port, "127.0.0.1");
    onTestFinished(() => void standIn.close().closeAllConnections());
    expect(await log.append("votes", 0, record("b"))).toBe(1);
    expect(await log.append("votes", 0, record("c"))).toBe(2);
    expect(credentials).toEqual(new Array(2).fill(`Basic ${btoa("someone:hunter2")}`));
  });

  test("while it is down, a log in use still opens, and a new one is refused", async () => {
    const [used, unused] = [freshOptions(), freshOptions()];
    await (await created(used)).append("keys", 0, record("genesis"));
    const registry = `http://127.0.0.1:${(await claimPorts([0]))[0]}`;
    const create = async (options) => (await open({ ...options, registry })).create(1);
    const [opened, refused] = await Promise.allSettled([create(used), create(unused)]);
    expect(opened.status).toBe("fulfilled");
    expect(refused).toMatchObject({ reason: { message: expect.stringContaining("from the schema registry") } });
  });

  test("a subject that a crash left without a level is guarded before the next schema goes in", async () => {
    const options = freshOptions();
    const halfRegistered = await fetch(`${options.registry}/subjects/${options.prefix}.votes-value/versions`, {
      method: "POST",
      headers: { "content-type": "application/vnd.schemaregistry.v1+json" },
      body: JSON.stringify({ schema: JSON.stringify(options.schemas.votes) }),
    });
    expect(halfRegistered.status).toBe(200);
    await created(options);
    const newer = await open({ ...options, schemas: schemasWith({ name: "note", type: "string", default: "" }) });
    expect(await newer.append("votes", 0, record("a"))).toBe(0);
    const level = await (await fetch(`${options.registry}/config/${options.prefix}.votes-value`)).json();
    expect(level).toMatchObject({ compatibilityLevel: "BACKWARD_TRANSITIVE" });
  });

  test("it takes a schema that reads old records, and refuses one that cannot", async () => {
    const options = freshOptions();
    await created(options);
    const subject = `${options.prefix}.votes-value`;
    const level = await (await fetch(`${options.registry}/config/${subject}`)).json();
    expect(level).toMatchObject({ compatibilityLevel: "BACKWARD_TRANSITIVE" });

    const newer = await open({ ...options, schemas: schemasWith({ name: "note", type: "string", default: "" }) });
    expect(await newer.append("votes", 0, record("a"))).toBe(0);
    const broken = await open({ ...options, schemas: schemasWith({ name: "amount", type: "long" }) });
    await expect(broken.append("votes", 0, record("b"))).rejects.toThrow(/votes-value.*ncompatible/);
  });
});
