// Opens one connection to one broker. It reaches into kafkajs, whose version is pinned for that.
//
// Pawl takes kafkajs's wire protocol, TLS and SASL, and leaves its producer and consumer: they resend, reset offsets
// and queue long polls on shared sockets, and a log can afford none of that.
import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import kafkajs, { type ISocketFactory } from "kafkajs";
import type { Exchange } from "./batch-requests.ts";
import { addDecompressors } from "./codecs.ts";
import type { BrokerAddress, ClusterOptions } from "./options.ts";
import type { Requests } from "./protocol.ts";

export const CONNECT_TIMEOUT_MS = 4_000;
const KEEP_ALIVE_MS = 30_000;
const METADATA_API_KEY = 3;
const CLOSED_ON_PURPOSE = "closed by Pawl";

export interface BrokerConnection {
  readonly requests: Requests;
  connect(): Promise<void>;
  isOpen(): boolean;
  destroy(): void;
}

interface SocketPool {
  pool: {
    socket?: Socket;
    requestQueue: { pending: unknown[]; scheduleCheckPendingRequests(): void };
  }[];
  send: Requests["exchange"];
}

interface ClusterInternals {
  rootLogger: unknown;
  connectionPoolBuilder: { build(address: BrokerAddress): Promise<SocketPool> };
  brokerPool: {
    createBroker(options: {
      connectionPool: SocketPool;
      logger: unknown;
    }): Omit<Requests, "exchange"> & { connect(): Promise<void>; isConnected(): boolean };
  };
}

export function createDriver(options: ClusterOptions): (address: BrokerAddress) => Promise<BrokerConnection> {
  addDecompressors();
  const cluster = captureCluster(options);
  return async (address) => {
    const sockets = await cluster.connectionPoolBuilder.build(address);
    const [only] = sockets.pool;
    if (!only) throw new Error("This version of kafkajs is not the one that Pawl pins.");
    // kafkajs would open a second socket for fetches. Each of these connections carries one request at a time.
    sockets.pool.fill(only);
    stopIdleTimer(only.requestQueue);
    keepPartialMetadata(sockets);
    const broker = cluster.brokerPool.createBroker({ connectionPool: sockets, logger: cluster.rootLogger });
    return {
      requests: Object.assign(broker, { exchange: sockets.send }),
      connect: () => broker.connect(),
      isOpen: () => broker.isConnected() && only.socket?.writable === true,
      // Only an error makes kafkajs give up its timers and the request in flight.
      destroy: () => only.socket?.destroy(new Error(CLOSED_ON_PURPOSE)),
    };
  };
}

/** kafkajs shows its `Cluster` only to a partition assigner. The consumer made here never connects. */
function captureCluster({ brokers, ssl, sasl, logger }: ClusterOptions): ClusterInternals {
  const client = new kafkajs.Kafka({
    brokers,
    ssl,
    sasl,
    clientId: "pawl",
    connectionTimeout: CONNECT_TIMEOUT_MS,
    // Each request has a timer of its own, which spares every connection a check ten times a second.
    enforceRequestTimeout: false,
    socketFactory: openSocket,
    logLevel: kafkajs.logLevel.WARN,
    // The adapter reports what matters itself. The other fields are left out because they can hold whole payloads.
    logCreator:
      () =>
      ({ log }) => {
        if (String(log.message).endsWith(CLOSED_ON_PURPOSE)) return;
        logger.debug({ broker: log.broker, reason: log.error }, `kafkajs: ${log.message}`);
      },
  });
  let captured: unknown;
  client.consumer({
    groupId: "unused",
    allowAutoTopicCreation: false,
    partitionAssigners: [
      (context) => {
        captured = context.cluster;
        return kafkajs.PartitionAssigners.roundRobin(context);
      },
    ],
  });
  return captured as ClusterInternals;
}

const openSocket: ISocketFactory = ({ host, port, ssl, onConnect }) => {
  const socket = ssl
    ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...ssl }, onConnect)
    : connect({ host, port }, onConnect);
  return socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
};

/** Left alone, the queue sets a new timer every millisecond for as long as the connection lives. */
function stopIdleTimer(queue: SocketPool["pool"][number]["requestQueue"]): void {
  const schedule = queue.scheduleCheckPendingRequests.bind(queue);
  queue.scheduleCheckPendingRequests = () => {
    if (queue.pending.length > 0) schedule();
  };
}

/** Left alone, one missing topic or leaderless partition throws away the answer for all the others. */
function keepPartialMetadata(sockets: SocketPool): void {
  const send = sockets.send.bind(sockets);
  sockets.send = <Answer>(exchange: Exchange<Answer>) => {
    if (exchange.request.apiKey !== METADATA_API_KEY) return send(exchange);
    return send({ ...exchange, response: { ...exchange.response, parse: (decoded) => decoded as Answer } });
  };
}
