// Runs a colony's sources, under a key that can only start missions and send messages.
import { Cluster } from "../../../infra/log/kafka/cluster.ts";
import { DeadLetters } from "../../../infra/log/kafka/dead-letters.ts";
import type { ClusterOptions, RegistryOptions } from "../../../infra/log/kafka/options.ts";
import { SourceTopic } from "../../../infra/log/kafka/source-topic.ts";
import { ValueDecoder } from "../../../infra/log/kafka/source-values.ts";
import type { Host } from "../../../infra/shell/host.ts";
import { leased, type Tenure } from "../../../infra/shell/leased.ts";
import { InputError } from "../../../schemas/errors.ts";
import type { Colony } from "../../define/colony.ts";
import { Client, STARTER } from "../client/client.ts";
import type { Lifetime } from "../lifetime.ts";
import { SourceDelivery } from "./delivery.ts";
import { SourceReader } from "./reader.ts";

export async function startSources(
  host: Host,
  lifetime: Lifetime,
  colony: Colony,
  options: ClusterOptions & RegistryOptions,
): Promise<void> {
  if (colony.sources.length === 0) throw new InputError(`The colony ${colony.name} has no sources.`);
  const { hub } = host;
  const client = lifetime.add(new Client(host, STARTER));
  await Promise.all([client.operator(), client.ready]);
  const cluster = await Cluster.connect(options);
  hub.signal.addEventListener("abort", () => cluster.close());

  const sources = colony.sources.map((source) => ({
    source,
    topic: new SourceTopic(cluster, source.topic, `source.${source.name}`),
  }));
  const startingTopics = sources.flatMap(({ source, topic }) => (source.message ? [] : [topic]));
  const shared = {
    decoder: new ValueDecoder(options),
    delivery: new SourceDelivery(client, colony, startingTopics),
    deadLetters: await DeadLetters.open(cluster),
    logger: hub.logger,
  };
  for (const { source, topic } of sources) {
    const group = {
      exclusive: false,
      lease: (_role: string, onChange: (partitions: number[]) => void) => topic.join(onChange),
    };
    const read = ({ partition }: Tenure) => new SourceReader({ ...shared, source, topic }, partition);
    lifetime.add(await leased({ log: group, fail: hub.fail }, source.name, read));
  }
}
