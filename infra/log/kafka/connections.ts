// A pool that lends each request a connection of its own. A broker answers one socket's requests in order, so on a
// shared socket a long poll or a slow write would hold up everything behind it.
import { LogError } from "../../../schemas/errors.ts";
import { type BrokerConnection, CONNECT_TIMEOUT_MS, createDriver } from "./driver.ts";
import { type BrokerAddress, type ClusterOptions, formatAddress } from "./options.ts";
import { errorType, type Requests } from "./protocol.ts";

const MAX_IDLE_PER_BROKER = 64;

export class Connections {
  readonly #create: (address: BrokerAddress) => Promise<BrokerConnection>;
  readonly #idle = new Map<string, BrokerConnection[]>();
  readonly #all = new Set<BrokerConnection>();
  #closed = false;

  constructor(options: ClusterOptions) {
    this.#create = createDriver(options);
  }

  /** Calls `request` at most once, and only on a connection that is open and authenticated. */
  async send<Answer>(
    address: BrokerAddress,
    timeoutMs: number,
    request: (requests: Requests) => Promise<Answer>,
  ): Promise<Answer> {
    const broker = formatAddress(address);
    const connection = this.#takeIdle(broker) ?? (await this.#open(address));
    try {
      const answer = await orTimeOut(timeoutMs, broker, request(connection.requests));
      this.#giveBack(broker, connection);
      return answer;
    } catch (error) {
      const brokerAnswered = errorType(error) !== undefined;
      if (brokerAnswered) this.#giveBack(broker, connection);
      // If the broker vanished without closing its sockets, the idle ones are dead too.
      else for (const suspect of [connection, ...(this.#idle.get(broker)?.splice(0) ?? [])]) this.#discard(suspect);
      throw error;
    }
  }

  close(): void {
    this.#closed = true;
    this.#idle.clear();
    for (const connection of this.#all) this.#discard(connection);
  }

  async #open(address: BrokerAddress): Promise<BrokerConnection> {
    const connection = await this.#create(address);
    this.#all.add(connection);
    try {
      if (!this.#closed) await orTimeOut(CONNECT_TIMEOUT_MS, formatAddress(address), connection.connect());
      if (this.#closed) throw new LogError("The Kafka log is closed.");
      return connection;
    } catch (error) {
      this.#discard(connection);
      throw error;
    }
  }

  #takeIdle(broker: string): BrokerConnection | undefined {
    for (;;) {
      const connection = this.#idle.get(broker)?.pop();
      if (!connection || connection.isOpen()) return connection;
      this.#discard(connection);
    }
  }

  #giveBack(broker: string, connection: BrokerConnection): void {
    const idle = this.#idle.get(broker) ?? [];
    if (this.#closed || idle.length >= MAX_IDLE_PER_BROKER) {
      this.#discard(connection);
      return;
    }
    idle.push(connection);
    this.#idle.set(broker, idle);
  }

  #discard(connection: BrokerConnection): void {
    this.#all.delete(connection);
    connection.destroy();
  }
}

function orTimeOut<Answer>(timeoutMs: number, broker: string, answer: Promise<Answer>): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${broker} did not answer within ${timeoutMs} ms`)), timeoutMs);
    answer.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
