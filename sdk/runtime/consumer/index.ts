import { z } from "zod";
import type { Host } from "../../../infra/shell/host.ts";
import type { Delivery } from "../../../infra/stream/delivery.ts";
import type { Events } from "../../../schemas/batches.ts";
import type { Payload } from "../../../schemas/events/parts.ts";
import { JOURNALS } from "../../../schemas/topics.ts";
import type { Json } from "../../../schemas/values/json.ts";
import { Callback, check, PartName } from "../../define/checks.ts";
import type { LogOptions } from "../connect.ts";
import { type RunningConsumer, type StartPosition, startConsumer } from "./running.ts";

const READABLE = [...JOURNALS, "commands", "proposals", "votes"] as const;
type Readable = (typeof READABLE)[number];

export interface ConsumerContext<Topic extends Readable> {
  /** The same in every delivery of this event, to any consumer, and in no other event of any log. */
  id: string;
  topic: Topic;
  partition: number;
  /** When it was written, by its writer's clock. */
  at: Date;
  /** The service or person whose key signed it. */
  signer: string;
  /** The value of a field such as `input` or `receipt`, with any large parts that are stored apart. */
  load(payload: Payload): Promise<Json>;
  /** Aborts when this copy is closing, or has lost the partition. */
  signal: AbortSignal;
}

export interface ConsumerDefinition<Topic extends Readable> {
  /** Names its position. Under a new name, it starts over. */
  name: string;
  topics: readonly Topic[];
  /** Where it begins, the first time that it runs. The default is `start`. */
  from?: StartPosition;
  /** Gets each event at least once. If it throws, it gets the same event again, and the partition waits. */
  handle(event: Events[Topic], context: ConsumerContext<Topic>): unknown;
}

export interface Consumer {
  readonly kind: "consumer";
  readonly name: string;
  /** Resolves once it is following the log, which must exist. On Kafka, copies share the partitions. */
  start(options?: LogOptions): Promise<RunningConsumer>;
}

const Shape = z.strictObject({
  name: PartName,
  topics: z.array(z.enum(READABLE)).min(1),
  from: z.union([z.enum(["start", "end"]), z.date()], 'must be "start", "end" or a valid Date').optional(),
  handle: Callback,
});

/**
 * Code that follows the log, from any point in its history, with a position of its own. No service knows of it.
 *
 * @example
 * const alerts = consumer({
 *   name: "alerts",
 *   topics: ["effects"],
 *   async handle(event, { id }) {
 *     if (event.type === "EffectUnknown") await pager.send(event.reason, { deduplicationKey: id });
 *   },
 * });
 * const running = await alerts.start({ data: ".pawl" });
 */
export function consumer<const Topic extends Readable>(definition: ConsumerDefinition<Topic>): Consumer {
  check("consumer", Shape, definition);
  const { name, topics, from = "start" } = definition;
  const subscribe = ({ hub, artifacts }: Host) => ({
    name,
    topics: [...new Set(topics)],
    handle({ topic, writer, number, event, entry, signer }: Delivery, partition: number, signal: AbortSignal) {
      // A copy, so that a handler that changes it and then throws gets the true event again.
      return definition.handle(structuredClone(event) as Events[Topic], {
        id: [hub.logId, topic, partition, ...(writer ? [writer] : []), number].join("/"),
        topic: topic as Topic,
        partition,
        at: new Date(entry.at),
        signer: signer.principal,
        load: async (payload) => artifacts.load(payload),
        signal,
      });
    },
  });
  return { kind: "consumer", name, start: (options = {}) => startConsumer(options, from, subscribe) };
}
