// `pawl serve`: some of the services, until a signal stops them.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { OPERATOR } from "../../infra/keys/keyring.ts";
import type { Host } from "../../infra/shell/host.ts";
import { createLogger } from "../../infra/telemetry/logger.ts";
import { InputError } from "../../schemas/errors.ts";
import type { Colony } from "../../sdk/define/colony.ts";
import { policyDocuments } from "../../sdk/define/documents.ts";
import { clusterOptions, connect, dataFolderOf, type LogOptions } from "../../sdk/runtime/connect.ts";
import { Lifetime } from "../../sdk/runtime/lifetime.ts";
import { SERVICES } from "../../sdk/runtime/services.ts";
import { hostServices, openClientSession } from "../../sdk/runtime/session.ts";
import { loadColony } from "../colony-file.ts";
import { list, logOptions } from "../flags/common.ts";
import { type GatewayFlags, gatewayOptions } from "../flags/gateway.ts";
import { type HostFlags, recordPolicy } from "../flags/hosting.ts";
import { print, printJson, remark } from "../output/terminal.ts";
import { untilStopped } from "../process/signals.ts";
import { type MonitorFlags, monitorOf, reportOnColony } from "./monitoring.ts";

const ON_KAFKA_ONLY = ["sources", "publisher"];
const SERVABLE = [...SERVICES, "gateway", ...ON_KAFKA_ONLY];
const WITH_USER_CODE = ["worker", "verifier", "executor", "gateway", "sources"];

type ServeFlags = HostFlags & GatewayFlags & MonitorFlags;

export async function serve(services: string, file: string | undefined, flags: ServeFlags): Promise<void> {
  const names = servicesNamed(services);
  const options = logOptions(flags);
  checkCanRun(names, file, options);
  const colony = file === undefined ? undefined : await loadColony(file);
  const policy = colony && names.includes("council") ? policyDocuments(colony) : undefined;
  const gateway = names.includes("gateway") ? await gatewayOptions(flags) : undefined;

  const monitor = await monitorOf(flags, colony);
  const host = await connectToServe(options, colony);
  monitor?.watch(host.hub);
  const publishes = policy && host.authority.canBe(OPERATOR.principal);
  const session = publishes || gateway ? await openClientSession(host) : undefined;
  const lifetime = session?.lifetime ?? new Lifetime(host);
  if (session && publishes) await lifetime.starting(recordPolicy(session.client, policy, colony));
  else if (policy) remark("The operator's key is not here, so the policy stays as it is. See pawl policy publish.");
  if (names.includes("ledger")) await lifetime.starting(reportOnColony(host, lifetime, monitor));
  const hosted = SERVICES.filter((service) => names.includes(service));
  await hostServices(host, lifetime, colony, hosted, flags);
  await lifetime.starting(hostKafkaServices(host, lifetime, names, colony, options));
  const served =
    session &&
    gateway &&
    colony &&
    (await (await import("../../sdk/runtime/gateway/host.ts")).startGateway(session, colony, gateway));

  if (monitor) lifetime.add(monitor.serving());
  const stopped = untilStopped(lifetime);
  const log = host.hub.log.location;
  if (flags.json) printJson({ serving: names, colony: colony?.name, log, url: served?.url, monitor: monitor?.url });
  else
    print(
      `Serving ${names.join(", ")}${colony ? ` of ${colony.name}` : ""} on ${log}${served ? `, at ${served.url}` : ""}`,
    );
  if (monitor && !flags.json) print(`Probes and metrics: ${monitor.url}`);
  await stopped;
}

function checkCanRun(names: string[], file: string | undefined, { brokers }: LogOptions): void {
  const onKafka = names.find((name) => ON_KAFKA_ONLY.includes(name));
  if (!brokers && onKafka)
    throw new InputError(`pawl serve ${onKafka} needs the log on Kafka: give --brokers and --registry.`);
  if (!brokers && !SERVICES.every((service) => names.includes(service)))
    throw new InputError("Services run apart only on Kafka: give --brokers and --registry, or serve all.");
  const withCode = names.find((name) => WITH_USER_CODE.includes(name));
  if (withCode && file === undefined) throw new InputError(`pawl serve ${withCode} needs the colony's file.`);
}

/** Each is loaded only when it is asked for. */
async function hostKafkaServices(
  host: Host,
  lifetime: Lifetime,
  names: string[],
  colony: Colony | undefined,
  options: LogOptions,
) {
  const { registry = "", registryAuth } = options;
  const kafka = { ...clusterOptions(options, host.hub.logger), registry, ...(registryAuth && { registryAuth }) };
  if (names.includes("publisher")) {
    const { startPublisher } = await import("../../services/publisher/service.ts");
    lifetime.add(await startPublisher(host, kafka));
  }
  if (names.includes("sources") && colony) {
    const { startSources } = await import("../../sdk/runtime/sources/service.ts");
    await startSources(host, lifetime, colony, kafka);
  }
}

/** An owner checks the topics' settings as it creates what is missing. A guest must ask for the check. */
async function connectToServe(options: LogOptions, colony: Colony | undefined) {
  if (!options.brokers || (colony && !holdsIssuedKeys(options))) return connect(options, "owner");
  const { checkTopics } = await import("../../infra/log/kafka/topics.ts");
  await checkTopics(clusterOptions(options, createLogger()));
  return connect(options, "guest");
}

/** `all` leaves the gateway out, so that no port opens unless it is asked for. */
function servicesNamed(services: string): string[] {
  const names = [...new Set(list(services).flatMap((name) => (name === "all" ? SERVICES : name)))];
  if (names.length > 0 && names.every((name) => SERVABLE.includes(name))) return names;
  throw new InputError(`"${services}" is not one or more of ${SERVABLE.join(", ")} and all.`);
}

/** Keys without a root were issued for a log that exists. A wrong prefix must not found another beside them. */
function holdsIssuedKeys(options: LogOptions): boolean {
  const keys = options.keys ?? join(dataFolderOf(options), "keys");
  const files = existsSync(keys) ? readdirSync(keys).filter((name) => name.endsWith(".pem")) : [];
  return files.length > 0 && !files.includes("root.pem");
}
