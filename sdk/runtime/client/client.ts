// The outside's way in: it writes commands, and reads the ledger's view of every partition.
import { Conditions } from "../../../infra/async/conditions.ts";
import type { Credential } from "../../../infra/keys/authority.ts";
import { type Identity, OPERATOR } from "../../../infra/keys/keyring.ts";
import type { Host } from "../../../infra/shell/host.ts";
import { eachPartition, type Running, together } from "../../../infra/shell/running.ts";
import { keyOf } from "../../../infra/shell/table.ts";
import { causeOf, type Delivery } from "../../../infra/stream/delivery.ts";
import type { InboxWriter } from "../../../infra/stream/hub.ts";
import type { EventId } from "../../../schemas/batches.ts";
import { InputError } from "../../../schemas/errors.ts";
import type { Command } from "../../../schemas/events/commands.ts";
import { followView } from "../../../views/overview/follow.ts";
import type { MissionRow, View } from "../../../views/overview/state.ts";
import { RecordReader } from "../../../views/records/reader.ts";

export const STARTER = { principal: "starter", kind: "starter" as const, roles: [] };

export interface FoundMission {
  partition: number;
  view: View;
  row: MissionRow;
}

export class Client implements Running {
  readonly host: Host;
  readonly records: RecordReader;
  readonly ready: Promise<void>;
  readonly finish: () => Promise<void>;
  readonly close: () => void;
  /**
   * How long a command waits for its answer, after which it counts as queued. Undefined is for ever, as befits a
   * process that hosts the council itself.
   */
  replyTimeoutMs: number | undefined;
  /** Each is told of every event that a view has taken. */
  readonly listeners = new Set<(delivery: Delivery, partition: number) => void>();
  readonly #followers: ReturnType<typeof followView>[];
  readonly #writers = new Map<string, InboxWriter<"commands">>();
  readonly #replies = new Map<string, (reply: Delivery["event"]) => void>();
  readonly #watches = new Map<string, Conditions>();
  readonly #signsAs: Identity;
  #operator: Promise<Credential> | undefined;

  /** As `STARTER`, it can only start missions and send messages. */
  constructor(host: Host, signsAs: Identity = OPERATOR) {
    this.#signsAs = signsAs;
    this.host = host;
    this.records = new RecordReader(host);
    const onMissions = this.#onMissions.bind(this);
    this.#followers = eachPartition(host.hub, (partition) =>
      followView(host, partition, { onEvent: (delivery) => this.#onEvent(delivery, partition), onMissions }),
    );
    ({ ready: this.ready, finish: this.finish, close: this.close } = together([...this.#followers, this.records]));
  }

  /** By partition. */
  get views(): View[] {
    this.host.hub.signal.throwIfAborted();
    return this.#followers.map(({ projection }) => projection.view);
  }

  async catchUp(): Promise<void> {
    await this.host.hub.guard(Promise.all(this.#followers.map((follower) => follower.catchUp())));
  }

  find(id: string): FoundMission | undefined {
    for (const [partition, view] of this.views.entries()) {
      const row = view.missions.get(id);
      if (row) return { partition, view, row };
    }
    return undefined;
  }

  async mustFind(id: string): Promise<FoundMission> {
    if (!this.find(id)) await this.catchUp();
    const found = this.find(id);
    if (!found)
      throw new InputError(`There is no mission ${JSON.stringify(id)} in ${this.host.hub.log.location}.`, {
        code: "not_found",
      });
    return found;
  }

  /** The last events of the orchestrator and the council that the partition's view has taken. */
  seen(partition: number): EventId[] {
    const { positions } = this.#followers[partition] ?? {};
    return positions ? [positions.last("missions"), positions.last("verdicts")] : [];
  }

  operator(): Promise<Credential> {
    this.#operator ??= this.host.authority.credential(this.#signsAs);
    return this.#operator;
  }

  /**
   * Resolves with true once the command is honoured, and with false if it is durable but unanswered when patience
   * ends. A refusal throws an InputError.
   */
  async command(partition: number, command: Command, credential: Credential): Promise<boolean> {
    const { hub } = this.host;
    hub.signal.throwIfAborted();
    const name = keyOf(partition, credential.signer.keyId);
    const writer = this.#writers.get(name) ?? hub.writer("commands", partition, credential);
    this.#writers.set(name, writer);
    // The council must know of the mission that a command names.
    const after =
      "by" in command && command.type !== "StartMission"
        ? this.#followers[partition]?.positions.last("missions")
        : undefined;
    const { number } = writer.send(command, after && [after]);

    const replied = new Promise<Delivery["event"] | undefined>((resolve) => {
      this.#replies.set(keyOf(writer.id, number), resolve);
      const { replyTimeoutMs } = this;
      if (replyTimeoutMs === undefined) return;
      writer.synced().then(() => {
        const cancel = hub.clock.after(replyTimeoutMs, () => resolve(undefined));
        replied.then(cancel, cancel);
      }, hub.fail);
    });
    const reply = await hub.guard(replied);
    if (reply?.type === "InputRefused") throw new InputError(`${reply.code}: ${reply.reason}`, { code: reply.code });
    return reply !== undefined;
  }

  /** Resolves once `holds`, which is checked again whenever the mission changes, or once `signal` aborts. */
  async until(id: string, holds: () => boolean, signal?: AbortSignal): Promise<void> {
    const conditions = this.#watches.get(id) ?? new Conditions();
    this.#watches.set(id, conditions);
    const recheck = () => conditions.check();
    signal?.addEventListener("abort", recheck);
    await this.host.hub.guard(conditions.until(() => signal?.aborted === true || holds()));
    signal?.removeEventListener("abort", recheck);
    if (conditions.idle) this.#watches.delete(id);
  }

  #onEvent(delivery: Delivery, partition: number): void {
    for (const listener of this.listeners) listener(delivery, partition);
    const cause = causeOf(delivery);
    if (cause?.topic !== "commands" || !delivery.opensEntry) return;
    const name = keyOf(cause.writer, cause.number);
    this.#replies.get(name)?.(delivery.event);
    this.#replies.delete(name);
    // While a command was unread, no mission counted as waiting. A start never is.
    if (delivery.event.type !== "MissionStarted") this.#onMissions(new Set(this.#watches.keys()));
  }

  #onMissions(missions: Set<string>): void {
    // Later, so that the view is not looked at in the middle of an entry.
    queueMicrotask(() => {
      if (!this.host.hub.signal.aborted) for (const id of missions) this.#watches.get(id)?.check();
    });
  }
}
