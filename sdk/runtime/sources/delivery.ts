// Turns one record of a source into a start or a message.
import { KeyedQueue } from "../../../infra/async/keyed-queue.ts";
import type { FetchedRecord } from "../../../infra/log/kafka/protocol.ts";
import { pause } from "../../../infra/log/kafka/retry.ts";
import type { SourceTopic } from "../../../infra/log/kafka/source-topic.ts";
import type { Release } from "../../../schemas/definitions/release.ts";
import { InputError, messageOf } from "../../../schemas/errors.ts";
import { digest } from "../../../schemas/values/digest.ts";
import { validate } from "../../../schemas/values/validation.ts";
import type { Colony } from "../../define/colony.ts";
import type { KafkaSource, SourceRecord } from "../../define/source.ts";
import type { Client } from "../client/client.ts";
import { checkName, Starter } from "../client/starting.ts";
import { sendMessage } from "../client/steering.ts";

/** Topics have no order between them, so a message may come this long before the record that starts its mission. */
const EARLY_MESSAGE_MS = 30_000;
const LOOK_AGAIN_MS = 250;

export class SourceDelivery {
  readonly #client: Client;
  readonly #starter: Starter;
  readonly #release: Release;
  readonly #startingTopics: SourceTopic[];
  readonly #byMission = new KeyedQueue();

  constructor(client: Client, colony: Colony, startingTopics: SourceTopic[]) {
    this.#client = client;
    this.#starter = new Starter(client, colony);
    this.#release = colony.parts.release();
    this.#startingTopics = startingTopics;
  }

  /**
   * Resolves once the orchestrator has taken it, and throws an InputError if it never will. Call it in the records' order,
   * which the messages of one mission then keep.
   */
  async deliver(source: KafkaSource, decoded: unknown, record: SourceRecord, signal: AbortSignal): Promise<void> {
    const checked = source.schema ? validate(source.schema, decoded) : { ok: true as const, value: decoded };
    if (!checked.ok) throw new InputError(`it does not fit the source's schema: ${checked.problem}`);
    const { value } = checked;
    function run<Result>(name: string, code: (value: unknown, record: SourceRecord) => Result): Result {
      try {
        const result = code(value, record);
        if (result instanceof Promise) throw new Error("it may not be async");
        return result;
      } catch (error) {
        throw new InputError(`the source's ${name} threw: ${messageOf(error)}`);
      }
    }
    const nameBy = (name: string, code: (value: unknown, record: SourceRecord) => unknown) => {
      const given = run(name, code);
      return checkName(`The source's ${name}`, Number.isSafeInteger(given) ? String(given) : given);
    };

    if (source.when && !run("when", source.when)) return;
    // With the time, since a topic that is made again uses its offsets again.
    const id = source.id
      ? nameBy("id", source.id)
      : [source.name, record.partition, record.offset, record.at.getTime()].join("-");
    if (!source.message) {
      await this.#starter.start(source.input ? run("input", source.input) : value, { id, plan: source.plan?.name });
      return;
    }
    const { message } = source;
    const mission = nameBy("mission", source.mission);
    const payload = source.payload ? run("payload", source.payload) : value;
    await this.#byMission.run(mission, async () => {
      if (!this.#client.find(mission)) await this.#awaitStart(mission, record.at.getTime(), signal);
      // The id is the source's own, so that two sources cannot take each other's.
      const messageId = source.id ? digestOfId(source.name, id) : id;
      await sendMessage(this.#client, mission, message, payload, { id: messageId, sender: this.#release });
    });
  }

  /** Waits out the grace, and then for the starts that were written by its end. */
  async #awaitStart(mission: string, writtenAt: number, signal: AbortSignal): Promise<void> {
    const { clock } = this.#client.host.hub;
    const graceEnds = Math.min(writtenAt, clock.now()) + EARLY_MESSAGE_MS;
    const until = async (holds: () => boolean | Promise<boolean>) => {
      while (!this.#client.find(mission) && !(await holds())) {
        await pause(LOOK_AGAIN_MS, signal);
        signal.throwIfAborted();
      }
    };
    await until(() => clock.now() >= graceEnds);
    for (const topic of this.#startingTopics)
      if (!this.#client.find(mission)) await until(await topic.watchPresentEnd());
  }
}

const digestOfId = (source: string, id: string) => digest(`${source}\n${id}`);

export function sourceRecordOf(
  partition: number,
  { key, offset, timestamp, headers = {} }: FetchedRecord,
): SourceRecord {
  const texts = Object.entries(headers).map(([name, value]) => [name, String([value].flat().at(-1) ?? "")]);
  return {
    key: key?.toString() ?? null,
    partition,
    offset: Number(offset),
    at: new Date(Number(timestamp)),
    headers: Object.fromEntries(texts),
  };
}
