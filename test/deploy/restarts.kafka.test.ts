// A restarted process takes over from the one that was killed, and waits out neither its groups' sessions nor its leases.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Broker from "kafkajs/src/broker/index.js";
import { open } from "pawl";
import { expect, onTestFinished, test, vi } from "vitest";
import { partitionOf } from "../../schemas/values/digest.ts";
import { pawl, startPawl, tempFolder } from "../support/cli.ts";
import { describeKafka, freshPrefix, kafka } from "../support/kafka.ts";
import colony from "./programs/slow-colony.ts";

const COLONY = fileURLToPath(new URL("programs/slow-colony.ts", import.meta.url));
const SLOWLY = { timeout: 60_000, interval: 100 };

function deployment(files = {}) {
  const [cwd, prefix] = [tempFolder(files), freshPrefix()];
  const env = { PAWL_BROKERS: kafka.brokers.join(), PAWL_REGISTRY: kafka.registry, PAWL_PREFIX: prefix };
  const serve = async (...args: string[]) => {
    const server = startPawl(["serve", ...args, COLONY, "--lease-ms", "3600000"], { cwd, env });
    await server.printed(/^Serving/);
    return server;
  };
  async function openHere(options = {}) {
    const runtime = await open(colony, { ...kafka, prefix, data: join(cwd, ".pawl"), ...options });
    onTestFinished(runtime.close);
    return runtime;
  }
  return { cwd, env, prefix, serve, openHere };
}

describeKafka("processes on Kafka", () => {
  test("one that is started again after SIGKILL takes its groups and its attempts back", async () => {
    const { cwd, prefix, serve, openHere } = deployment({ hang: "" });
    const killed = await serve("all");
    const client = await openHere({ remote: true });
    await client.start({ team: "a" }, { id: "cut-off" });
    await expect.poll(() => existsSync(join(cwd, "begun")), SLOWLY).toBe(true);
    await killed.kill();

    const leaving = vi.spyOn(Broker.prototype, "leaveGroup");
    expect(await (await openHere()).result("cut-off")).toMatchObject({ status: "done", output: process.pid });
    const groups = ["council", "executor", "ledger", "orchestrator"].map((role) => `${prefix}.${role}`);
    expect(leaving.mock.calls.map(([{ groupId }]) => groupId).sort()).toEqual(groups);
  });

  test("workers that are given some partitions take the tasks of those alone", async () => {
    const { cwd, env, serve, openHere } = deployment();
    const servers = [await serve("all", "--partitions", "2", "--worker-partitions", "0")];
    const client = await openHere({ remote: true });
    await expect.poll(async () => (await client.status()).withoutWorkers, SLOWLY).toEqual([1]);
    servers.push(await serve("worker", "--worker-partitions", "1-1"));
    for (const scope of ["a", "b", "c", "d", "e", "f"]) {
      const { output } = await (await client.start({ team: scope })).result();
      expect(output).toBe(servers[partitionOf(scope, 2)].child.pid);
    }
    expect((await client.status()).withoutWorkers).toEqual([]);

    // The pools share a data folder, and each must find its own predecessor there, whichever starts first.
    await Promise.all(servers.map((server) => server.kill()));
    const second = await serve("all", "--worker-partitions", "1");
    const first = await serve("worker", "--worker-partitions", "0");
    for (const scope of ["a", "b", "c", "d", "e", "f"]) {
      const { output } = await (await client.start({ team: scope })).result();
      expect(output).toBe([first, second][partitionOf(scope, 2)].child.pid);
    }
    const beyond = await pawl(["serve", "worker", COLONY, "--worker-partitions", "1-2"], { cwd, env });
    expect(beyond.stderr).toContain("from 0 to 1, not 2");
  });
});
