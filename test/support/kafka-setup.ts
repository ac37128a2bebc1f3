// The global setup of the Kafka tests: one broker and one registry for the whole run.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { missingTool } from "../../scripts/kafka/download.ts";
import { startLocalKafka } from "../../scripts/kafka/local.ts";
import type { TestKafka } from "./kafka.ts";
import { dockerAnswers, startContainers } from "./kafka-containers.ts";

type Running = TestKafka & { stop(): Promise<void> };

export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const missing = missingTool();
  const running = await start(missing === undefined);
  if (missing) {
    const skipped = running
      ? "the Kafka tests that start brokers of their own (ACLs, TLS, failover, the script)."
      : "every *.kafka.test.ts file. PAWL_TEST_BROKERS is not set, and no Docker engine answers.";
    if (process.env.CI) {
      await running?.stop();
      throw new Error(`CI is set, so it is a failure to skip ${skipped} ${missing}`);
    }
    console.warn(`Skipping ${skipped} ${missing}`);
  }
  project.provide("kafka", running ? { brokers: running.brokers, registry: running.registry } : null);
  project.provide("canStartKafka", missing === undefined);
  return async () => running?.stop();
}

async function start(hasJava: boolean): Promise<Running | undefined> {
  const { PAWL_TEST_BROKERS: brokers, PAWL_TEST_REGISTRY: registry } = process.env;
  if (brokers && registry) return { brokers: brokers.split(","), registry, stop: async () => undefined };
  if (brokers || registry) throw new Error("Set both PAWL_TEST_BROKERS and PAWL_TEST_REGISTRY, or neither.");
  if (await dockerAnswers()) return startContainers();
  if (!hasJava) return undefined;

  const directory = mkdtempSync(join(tmpdir(), "pawl-kafka-"));
  const local = await startLocalKafka({ directory });
  const stop = async () => {
    await local.stop();
    rmSync(directory, { recursive: true, force: true });
  };
  return { ...local, stop };
}
