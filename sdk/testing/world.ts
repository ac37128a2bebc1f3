// One clock, log, vault and disk, on which any number of simulated processes run the real services.
import { memoryVault } from "../../infra/keys/vault.ts";
import { type MemoryMode, MemoryStorage } from "../../infra/log/memory.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Host } from "../../infra/shell/host.ts";
import { memoryStores } from "../../infra/shell/store.ts";
import { createLogger } from "../../infra/telemetry/logger.ts";
import { VirtualClock } from "../../infra/time/virtual-clock.ts";
import type { Colony } from "../define/colony.ts";
import { policyDocuments } from "../define/documents.ts";
import { attach } from "../runtime/connect.ts";
import { type Audit, auditLog } from "../runtime/reports/audit.ts";
import { SERVICES, type ServiceName, type ServiceOptions } from "../runtime/services.ts";
import { hostServices, openClientSession, type Session, serve } from "../runtime/session.ts";

export interface WorldOptions {
  seed?: number | string | undefined;
  now?: number | undefined;
  partitions?: number | undefined;
  /** `owner`, the default, is the embedded log's way. `shared` is Kafka's, and lets several processes host services. */
  mode?: "owner" | "shared" | undefined;
  logLevel?: string | undefined;
}

export interface ProcessOptions extends ServiceOptions {
  /** The default is all of them. */
  services?: readonly ServiceName[] | undefined;
  /** Stands between the process and the log, to delay or fail its calls. */
  through?: ((log: Log) => Log) | undefined;
}

export class SimulatedWorld {
  readonly clock: VirtualClock;
  readonly storage = new MemoryStorage();
  readonly vault = memoryVault();
  readonly #stores = memoryStores();
  readonly #options: WorldOptions;

  constructor(options: WorldOptions = {}) {
    this.clock = new VirtualClock(options.seed ?? 1, options.now);
    this.#options = options;
  }

  /** A process's connection, with nothing running on it yet. */
  connect(mode: MemoryMode = "guest", through = (log: Log) => log): Promise<Host> {
    const { partitions = 1, logLevel = process.env.PAWL_LOG_LEVEL || "error" } = this.#options;
    const { clock, vault } = this;
    const logger = createLogger(logLevel);
    const machine = { log: through(this.storage.open(mode)), vault, clock, logger, stores: () => this.#stores };
    return attach(machine, mode === "guest" ? undefined : partitions);
  }

  /** Starts a process that hosts the colony's services, with its policy in force. */
  async boot(colony: Colony, options: ProcessOptions = {}): Promise<Session> {
    const policy = policyDocuments(colony);
    const host = await this.connect(this.#options.mode ?? "owner", options.through);
    return serve(host, colony, policy, options.services ?? SERVICES, options);
  }

  /** Starts a process that hosts only the named services, and leaves the policy as it is. */
  async host(colony: Colony, services: readonly ServiceName[]): Promise<Session> {
    const session = await openClientSession(await this.connect("shared"));
    await hostServices(session.host, session.lifetime, colony, services, {});
    return session;
  }

  /** Audits the log as an outsider would, from its first record. */
  async audit(): Promise<Audit> {
    await this.clock.settle();
    const { hub } = await this.connect();
    try {
      return await auditLog(hub);
    } finally {
      hub.stop();
      await hub.log.close();
    }
  }
}

/** As SIGKILL would: whatever the process has not yet written is lost. */
export async function kill({ host, lifetime }: Session): Promise<void> {
  host.hub.fail(new Error("The process was killed."));
  await lifetime.stopped;
}
