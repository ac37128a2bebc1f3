// From a user's settings to an open log, its keys and its caches.
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { hasRemainsOfLog, nearestDataFolder } from "../../infra/files/data-folder.ts";
import { Authority } from "../../infra/keys/authority.ts";
import { Keyring } from "../../infra/keys/keyring.ts";
import { folderVault, type Vault } from "../../infra/keys/vault.ts";
import { openEmbeddedLog } from "../../infra/log/embedded/log.ts";
import type { Log } from "../../infra/log/port.ts";
import { Artifacts } from "../../infra/shell/artifacts.ts";
import type { Host } from "../../infra/shell/host.ts";
import { folderStores, type OpenStore } from "../../infra/shell/store.ts";
import { Hub } from "../../infra/stream/hub.ts";
import { createLogger, type Logger } from "../../infra/telemetry/logger.ts";
import { type Clock, systemClock } from "../../infra/time/clock.ts";
import { avroSchemaOf } from "../../schemas/avro.ts";
import { InputError, LogError } from "../../schemas/errors.ts";
import { MAX_PARTITIONS, TOPICS, type Topic } from "../../schemas/topics.ts";

/** It is called for each new connection to a broker, and again before a connection's token expires. */
export type TokenProvider = () => Promise<{ value: string; extensions?: Record<string, string> }>;

export interface LogOptions {
  /** The folder of the embedded log, the keys and the caches. The default is the nearest `.pawl`, from here upward. */
  data?: string | undefined;
  /** The folder of private keys. The default is `keys` within `data`. */
  keys?: string | undefined;
  /** With `registry`, puts the log on Kafka. Each is `host:port`. */
  brokers?: string[] | undefined;
  /** The schema registry's URL. */
  registry?: string | undefined;
  /** Starts the name of every topic. The default is `pawl`. */
  prefix?: string | undefined;
  /** Fixed when the log is created. The default is 1. A scope lives in one partition. */
  partitions?: number | undefined;
  ssl?: boolean | ConnectionOptions | undefined;
  sasl?:
    | { mechanism: "plain" | "scram-sha-256" | "scram-sha-512"; username: string; password: string }
    | { mechanism: "oauthbearer"; oauthBearerProvider: TokenProvider }
    | undefined;
  /** How many copies each topic has. The default is 3, or one on each broker of a smaller cluster. */
  replicas?: number | undefined;
  /** Topic settings that the cluster fixes, and that you vouch for whatever their value. */
  acceptSettings?: readonly string[] | undefined;
  registryAuth?: { username: string; password: string } | undefined;
  /** For pino, on stderr. The default is `PAWL_LOG_LEVEL`, or `warn`. */
  logLevel?: string | undefined;
}

/** All that differs between a real process and a simulated one. */
export interface ProcessEnvironment {
  log: Log;
  vault: Vault;
  clock: Clock;
  logger: Logger;
  stores(logId: string): OpenStore;
}

export function dataFolderOf({ data }: LogOptions): string {
  return data === undefined ? nearestDataFolder() : resolve(data);
}

/** An owner creates the log if there is none. A guest only visits one, and never holds the embedded log's lock. */
export async function connect(options: LogOptions, mode: "owner" | "guest"): Promise<Host> {
  const { partitions = 1 } = options;
  if (!Number.isInteger(partitions) || partitions < 1 || partitions > MAX_PARTITIONS) {
    throw new InputError(`partitions is a whole number from 1 to ${MAX_PARTITIONS}, not ${partitions}.`);
  }
  const data = dataFolderOf(options);
  const fileBytes = statSync(join(data, "log.db"), { throwIfNoEntry: false })?.size ?? 0;
  const hadLog = hasRemainsOfLog(data) || (onKafka(options) && fileBytes > 0);
  // This comes before SQLite opens the file, as it would delete a write-ahead log that it found beside an empty one.
  if (hadLog && !onKafka(options) && fileBytes === 0) throw lostLog(data, join(data, "log.db"));
  const machine = await openEnvironment(options, mode);
  if (hadLog && mode === "owner") await requireRecords(machine.log, data);
  return attach(machine, mode === "owner" ? partitions : undefined);
}

async function requireRecords(log: Log, data: string): Promise<void> {
  try {
    if ((await log.end("keys", 0)) === 0) throw lostLog(data, log.location);
  } catch (error) {
    await log.close();
    // Both logs answer with an InputError where they were never created.
    throw error instanceof InputError ? lostLog(data, log.location) : error;
  }
}

function lostLog(data: string, location: string): LogError {
  const lines = [
    `${data} was used with a log, but ${location} is missing or empty. A new log would pay everything again, so none is created.`,
    "  If the log is elsewhere, check --data, --brokers and --prefix. To move it here, or restore a backup, use pawl import.",
    "  To begin a new log on purpose, give another --data, or remove that folder.",
  ];
  return new LogError(lines.join("\n"), { code: "log_lost" });
}

const onKafka = ({ brokers, registry }: LogOptions) => Boolean(brokers || registry);

/** The log need not have a genesis yet. */
export async function openEnvironment(options: LogOptions, mode: "owner" | "guest"): Promise<ProcessEnvironment> {
  const data = dataFolderOf(options);
  const logger = createLogger(options.logLevel);
  const log = onKafka(options) ? await openKafka(options, logger) : await openEmbeddedLog(data, mode);
  const vault = folderVault(resolve(options.keys ?? join(data, "keys")));
  return { log, vault, clock: systemClock, logger, stores: (logId) => folderStores(join(data, "cache", logId)) };
}

/** With `partitions`, founds the log if nobody has. */
export async function attach(
  { log, vault, clock, logger, stores }: ProcessEnvironment,
  partitions?: number,
): Promise<Host> {
  try {
    const keyring = new Keyring(log);
    const authority = new Authority(log, keyring, vault, clock);
    await (partitions === undefined ? keyring.refresh() : authority.found(partitions));
    const hub = await Hub.open({ log, keyring, clock, logger });
    const openStore = stores(hub.logId);
    return { hub, authority, openStore, artifacts: new Artifacts(hub, openStore) };
  } catch (error) {
    await log.close();
    throw error;
  }
}

export function clusterOptions(options: LogOptions, logger: Logger) {
  const { brokers = [], prefix = "pawl", ssl, sasl, replicas, acceptSettings } = options;
  return {
    brokers,
    prefix,
    replicas,
    acceptSettings,
    logger,
    ...(ssl && { ssl }),
    ...(sasl && { sasl: sasl as typeof sasl & { mechanism: "plain" } }),
  };
}

async function openKafka(options: LogOptions, logger: Logger): Promise<Log> {
  const { brokers, registry, registryAuth } = options;
  if (!brokers || !registry)
    throw new InputError("Kafka needs both brokers and a registry: give --brokers and --registry.");
  // Loaded only here, so that the embedded log starts without it.
  const { openKafkaLog } = await import("../../infra/log/kafka/log.ts");
  const schemas = Object.fromEntries(TOPICS.map((topic) => [topic, avroSchemaOf(topic)])) as Record<Topic, object>;
  const openStore = folderStores(join(dataFolderOf(options), "cache", "groups"));
  return openKafkaLog({
    ...clusterOptions(options, logger),
    registry,
    schemas,
    openStore,
    ...(registryAuth && { registryAuth }),
  });
}
