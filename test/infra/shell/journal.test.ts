// The shell around the real cores, on the log in memory.

import { expect, test, vi } from "vitest";
import type { Lease, Log } from "../../../infra/log/port.ts";
import { decode } from "../../../infra/stream/codec.ts";
import { sleep } from "../../../infra/time/clock.ts";
import { FORMAT_VERSION } from "../../../schemas/batches.ts";
import { kill } from "../../../sdk/testing/world.ts";
import { orchestrator } from "../../../services/orchestrator/decide.ts";
import { openBank } from "./bank.ts";

const JUNK = { seal: Buffer.alloc(0), body: Buffer.from("junk") };

test("a write whose acknowledgement is lost is sent again, and counts once", async () => {
  const { world, target, boot } = openBank("none", { mode: "shared" });
  const seen = new WeakSet<Buffer>();
  const through = (log: Log): Log => {
    const append = log.append.bind(log);
    log.append = async (topic, partition, record) => {
      const offset = await append(topic, partition, record);
      if (topic !== "effects" || seen.has(record.seal)) return offset;
      seen.add(record.seal);
      throw new Error("timed out");
    };
    return log;
  };
  expect(await (await boot({ through })).run("a")).toMatchObject({ status: "done" });
  const seals = world.storage.records("effects", 0).map(({ seal }) => seal);
  expect(seals).toHaveLength(2 * new Set(seals).size);
  expect(target.paid).toEqual(["a"]);
  expect(await world.audit()).toMatchObject({ ok: true });
});

test("a live owner writes past junk in its journal, so that the next owner can start", async () => {
  const { world, target, boot } = openBank("none", { mode: "shared" });
  const first = await boot();
  await world.storage.open("shared").append("effects", 0, JUNK);
  await world.clock.settle();
  await kill(first.session);
  await (await boot()).run("a");
  expect(target.paid).toEqual(["a"]);
  expect(await world.audit()).toMatchObject({ ok: true });
});

test("an unreadable last record stops the next owner until the root voids it", async () => {
  const { world, target, boot } = openBank();
  await kill((await boot()).session);
  const offset = await world.storage.open("shared").append("effects", 0, JUNK);
  await expect(boot()).rejects.toThrow(`pawl keys void effects 0 ${offset}`);
  await (await world.connect()).authority.void("effects", 0, offset);
  await (await boot()).run("a");
  expect(target.paid).toEqual(["a"]);
});

test("a lost tail that another journal has read stops the executor, though no cache knows of it", async () => {
  const { world, target, boot } = openBank();
  const first = await boot();
  const before = world.storage.records("effects", 0).length;
  await first.start({}, { id: "a" });
  await world.clock.settle();
  await kill(first.session);
  world.storage.records("effects", 0).length = before;
  const lost = /effects\[0\] ends at .* has read it up to event \d+: its tail is lost/;
  await Promise.all([expect(boot()).rejects.toThrow(lost), world.clock.advance(1_000)]);
  expect(target.requests).toBe(1);
});

test("a log that is behind its caches stops the process, which says how to go on", async () => {
  const { world, boot } = openBank();
  const first = await boot();
  await first.run("a");
  await first.close();
  world.storage.records("commands", 0).pop();
  await expect(boot()).rejects.toThrow(/commands\[0\] offset \d+ was read before and is gone.*pawl restore begin/);
});

test("an entry that cannot be encoded stops the process, and nothing written with it is stored", async () => {
  const { world, boot } = openBank();
  const { session } = await boot();
  const { hub, authority } = session.host;
  const stored = world.storage.records("commands", 0).length;
  const by = { name: "ann", roles: [] };
  const credential = await authority.credential({ principal: "operator", kind: "operator", roles: [] });
  const pause = { type: "SetPause", kind: "colony", name: "", paused: true, reason: "", by } as const;
  hub.writer("commands", 0, credential).send(pause);
  const worker = await authority.credential({ principal: "worker", kind: "worker", roles: [] });
  const unstorable = { topic: "keys", writer: "", number: 0.5 } as const;
  hub.writer("proposals", 0, worker).send({ type: "LeasesRenewed", attempts: [] }, [unstorable]);
  expect((await session.lifetime.stopped)?.message).toContain("0.5");
  expect(world.storage.records("commands", 0)).toHaveLength(stored);
});

test("a cache is not saved until the log holds what it rests on", async () => {
  const { world, target, boot } = openBank("none", { mode: "shared" });
  let reachable = true;
  const through = (log: Log): Log => {
    const append = log.append.bind(log);
    log.append = (topic, ...rest) =>
      reachable || topic !== "effects" ? append(topic, ...rest) : new Promise(() => {});
    return log;
  };
  const first = await boot({ through });
  reachable = false;
  await first.start({}, { id: "a" });
  await world.clock.advance(5_000);
  expect(target.requests).toBe(0);
  await kill(first.session);

  expect(await (await boot()).run("a")).toMatchObject({ status: "done" });
  expect(target.paid).toEqual(["a"]);
  expect(await world.audit()).toMatchObject({ ok: true });
});

test("a core that throws stops its process", async () => {
  const { world, boot } = openBank("none", { mode: "shared" });
  const runtime = await boot();
  vi.spyOn(orchestrator, "decide").mockImplementationOnce(() => {
    throw new Error("a bug");
  });
  await Promise.all([expect(runtime.start({})).rejects.toThrow("a bug"), world.clock.settle()]);
});

test("a replaced owner that reads what follows from its successor's work steps down, and does not fail", async () => {
  const { world, target, boot } = openBank("none", { mode: "shared" });
  let lease: Lease | undefined;
  let unheard: Promise<unknown> | undefined;
  /** It is not told when its lease ends, and then hears late of commands and of its own journal. */
  function through(log: Log): Log {
    const [join, wait] = [log.lease.bind(log), log.wait.bind(log)];
    log.lease = async (role, onChange) => {
      lease = await join(role, onChange);
      return lease;
    };
    log.wait = (topic, ...rest) =>
      wait(topic, ...rest).finally(() => (topic === "commands" || topic === "missions") && unheard);
    return log;
  }
  const replaced = await boot({ services: ["orchestrator"], through });
  const successor = await boot();
  const decide = vi.spyOn(orchestrator, "decide");
  unheard = sleep(world.clock, 10_000);
  await lease?.release();

  expect(await successor.run("a")).toMatchObject({ status: "done" });
  expect(replaced.session.host.hub.failure).toBeUndefined();
  expect(decide.mock.calls.filter(([, { cause }]) => cause?.event.type === "MissionCleared")).toHaveLength(2);
  expect(target.paid).toEqual(["a"]);
  expect(await world.audit()).toMatchObject({ ok: true });
});

test("on Kafka the council's notes share a write with its next verdict", async () => {
  const { world, target, boot } = openBank("none", { mode: "shared" });
  target.takesMs = 1_000;
  await (await boot()).run("a");
  const writes = world.storage
    .records("verdicts", 0)
    .map(({ body }) =>
      decode("verdicts", FORMAT_VERSION, body).entries.flatMap(({ events }) => events.map(({ type }) => type)),
    );
  expect(writes).toContainEqual(["MissionNoted", "GrantNoted", "ProposalAdmitted", "ProposalApproved"]);
});
