// A broker and a registry in Docker, through Testcontainers.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { GenericContainer, getContainerRuntimeClient, type StartedTestContainer, Wait } from "testcontainers";
import { KAFKA_VERSION, REGISTRY_VERSION } from "../../scripts/kafka/download.ts";
import { registryUrl } from "../../scripts/kafka/registry.ts";
import { claimPorts, LOOPBACK } from "../../scripts/kafka/servers.ts";
import type { TestKafka } from "./kafka.ts";

const START_LIMIT_MS = 120_000;

/** Testcontainers would publish ports on every interface, and these servers ask for no password. */
class LoopbackContainer extends GenericContainer {
  publish(containerPort: number, hostPort: number): this {
    this.withExposedPorts({ container: containerPort, host: hostPort });
    this.hostConfig.PortBindings = { [`${containerPort}/tcp`]: [{ HostIp: LOOPBACK, HostPort: String(hostPort) }] };
    return this;
  }
}

/** Only an engine on this machine counts, since the ports are published on its loopback. */
export async function dockerAnswers(): Promise<boolean> {
  const { DOCKER_HOST, XDG_RUNTIME_DIR } = process.env;
  const sockets = ["/var/run/docker.sock", join(homedir(), ".docker/run/docker.sock")];
  if (XDG_RUNTIME_DIR) sockets.push(join(XDG_RUNTIME_DIR, "docker.sock"));
  const isLocal = DOCKER_HOST ? DOCKER_HOST.startsWith("unix://") : sockets.some((socket) => existsSync(socket));
  if (!isLocal) return false;
  return getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
}

export async function startContainers(): Promise<TestKafka & { stop(): Promise<void> }> {
  // The broker tells clients where to find it, so its port on the host has to be known before it starts.
  const [brokerPort = 0, registryPort = 0] = await claimPorts([0, 0]);
  const broker = new LoopbackContainer(`apache/kafka:${KAFKA_VERSION}`)
    .publish(9092, brokerPort)
    .withEnvironment({
      KAFKA_NODE_ID: "1",
      KAFKA_PROCESS_ROLES: "broker,controller",
      KAFKA_CONTROLLER_QUORUM_VOTERS: "1@localhost:9093",
      KAFKA_LISTENERS: "CLIENT://:9092,CONTROLLER://localhost:9093,PEER://localhost:9094",
      KAFKA_ADVERTISED_LISTENERS: `CLIENT://${LOOPBACK}:${brokerPort},PEER://localhost:9094`,
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: "CLIENT:PLAINTEXT,PEER:PLAINTEXT,CONTROLLER:PLAINTEXT",
      KAFKA_INTER_BROKER_LISTENER_NAME: "PEER",
      KAFKA_CONTROLLER_LISTENER_NAMES: "CONTROLLER",
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false",
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1",
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: "1",
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0",
    })
    .withWaitStrategy(Wait.forLogMessage("Kafka Server started"));
  const registry = new LoopbackContainer(`apicurio/apicurio-registry-mem:${REGISTRY_VERSION}`)
    .publish(8080, registryPort)
    .withEnvironment({ QUARKUS_DATASOURCE_JDBC_URL: "jdbc:h2:mem:schemas;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=50" })
    .withWaitStrategy(Wait.forLogMessage("Listening on"));

  const started: StartedTestContainer[] = [];
  const stop = async () => void (await Promise.all(started.map((container) => container.stop())));
  try {
    for (const container of [broker, registry])
      started.push(await container.withStartupTimeout(START_LIMIT_MS).start());
  } catch (error) {
    await stop();
    throw error;
  }
  return { brokers: [`${LOOPBACK}:${brokerPort}`], registry: registryUrl(registryPort), stop };
}
