// A broker and a schema registry together, for development and tests.
import { type BrokerOptions, type LocalBrokers, startBrokers } from "./brokers.ts";
import { download } from "./download.ts";
import { startRegistry } from "./registry.ts";

export interface LocalKafka extends LocalBrokers {
  registry: string;
}

/** Starts both, or leaves neither running. */
export async function startLocalKafka(options: BrokerOptions & { registryPort?: number }): Promise<LocalKafka> {
  await download();
  const startingBrokers = startBrokers(options);
  const startingRegistry = startRegistry({ ...options, port: options.registryPort });
  const results = await Promise.allSettled([startingBrokers, startingRegistry]);
  const started = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  const stop = async () => void (await Promise.all(started.map((server) => server.stop())));
  if (started.length < results.length) await stop();
  return { ...(await startingBrokers), ...(await startingRegistry), stop };
}
