// `pawl serve`: some of the services, until a signal stops them.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../schemas/errors.ts";
import { OPERATOR } from "../sdk/client.ts";
import { connect, DEFAULT_DATA, type LogOptions } from "../sdk/connect.ts";
import { policyDocument } from "../sdk/documents.ts";
import { Lifetime } from "../sdk/lifetime.ts";
import { SERVICES, type ServiceName } from "../sdk/services.ts";
import { hostServices, visit } from "../sdk/session.ts";
import { loadColony } from "./colony-file.ts";
import { type HostFlags, recordPolicy } from "./hosting.ts";
import { list, logOptions } from "./options.ts";
import { untilStopped } from "./stopping.ts";
import { print, printJson, remark } from "./terminal.ts";

export async function serve(services: string, file: string, flags: HostFlags): Promise<void> {
  const names = servicesNamed(services);
  const options = logOptions(flags);
  if (!options.brokers && names.length < SERVICES.length) {
    throw new InputError("Services run apart only on Kafka: give --brokers and --registry, or serve all.");
  }
  const colony = await loadColony(file);
  const policy = names.includes("council") ? policyDocument(colony) : undefined;
  const host = await connect(options, options.brokers && holdsIssuedKeys(options) ? "guest" : "owner");
  const session = policy && host.authority.canBe(OPERATOR.principal) ? await visit(host) : undefined;
  const lifetime = session?.lifetime ?? new Lifetime(host);
  if (session && policy) await lifetime.starting(recordPolicy(session.client, policy));
  else if (policy) remark("The operator's key is not here, so the policy stays as it is. See pawl policy publish.");
  await hostServices(host, lifetime, colony, names, flags);

  const stopped = untilStopped(lifetime);
  const log = host.hub.log.location;
  if (flags.json) printJson({ serving: names, colony: colony.name, log });
  else print(`Serving ${names.join(", ")} of ${colony.name} on ${log}`);
  await stopped;
}

function servicesNamed(services: string): ServiceName[] {
  const names = services === "all" ? SERVICES : list(services);
  const known = SERVICES.filter((service) => names.includes(service));
  if (known.length > 0 && known.length === new Set(names).size) return known;
  throw new InputError(`"${services}" is not all, or one or more of ${SERVICES.join(", ")}.`);
}

/** Keys without a root were issued for a log that exists. A wrong prefix must not found another beside them. */
function holdsIssuedKeys({ data = DEFAULT_DATA, keys = join(data, "keys") }: LogOptions): boolean {
  const files = existsSync(keys) ? readdirSync(keys).filter((name) => name.endsWith(".pem")) : [];
  return files.length > 0 && !files.includes("root.pem");
}
