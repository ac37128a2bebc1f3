// Offers this process's slots, runs the attempts that it is granted, and brings each the news of its proposals.

import type { Credential } from "../../infra/keys/authority.ts";
import { environmentSecrets } from "../../infra/secrets/recognise.ts";
import { withoutSecrets } from "../../infra/secrets/redact.ts";
import { Follower } from "../../infra/shell/follower.ts";
import type { Host } from "../../infra/shell/host.ts";
import { eachPartition, type Running, together } from "../../infra/shell/running.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { InboxWriter } from "../../infra/stream/hub.ts";
import type { Cancel } from "../../infra/time/clock.ts";
import type { Outcome, Parts } from "../../schemas/definitions/workers.ts";
import { type Payload, pack, unpack } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { Attempt, type AttemptGrant, type AttemptHost } from "./attempt.ts";
import { contextOf } from "./context.ts";

interface WorkerSettings {
  /** How many attempts run at once, in each partition. */
  slots: number;
  leaseMs: number;
  /** It shares its process with the main host, and so must not displace it. */
  secondary?: boolean;
}

type News = Extract<VerdictEvent, { proposal: string }>;

/** Past this many unwritten entries, new attempts wait for the disk. Work that needs no I/O would never let it write. */
const MAX_BACKLOG = 2_000;

/** The longest lease that a host may announce. */
const MAX_LEASE_MS = 3_600_000;
/** After this long with no stall, a host goes back to the lease that it was given. */
const STALL_MEMORY_MS = 600_000;

export async function startWorkers(
  host: Host,
  parts: Parts,
  settings: WorkerSettings,
): Promise<Running & { resize(slots: number): void }> {
  const credential = await host.authority.credential({ principal: "worker", kind: "worker", roles: [] });
  const hosts = eachPartition(host.hub, (partition) => new WorkerHost(host, parts, settings, partition, credential));
  return {
    ...together(hosts),
    resize(slots) {
      for (const each of hosts) each.resize(slots);
    },
  };
}

class WorkerHost implements Running, AttemptHost {
  readonly host: Host;
  readonly partition: number;
  readonly ready: Promise<void>;
  readonly #parts: Parts;
  #settings: WorkerSettings;
  readonly #credential: Credential;
  readonly #writer: InboxWriter<"proposals">;
  readonly #follower: Follower;
  readonly #attempts = new Map<number, Attempt>();
  readonly #watchers = new Map<string, Attempt>();
  #cancelRenewal: Cancel | undefined;
  /** When the next renewal is due. */
  #renewAt = 0;
  /** The longest recent time for which this process did nothing, as in a synchronous call, and when that ended. */
  #stall = { ms: 0, at: 0 };
  #leaving = false;

  constructor(host: Host, parts: Parts, settings: WorkerSettings, partition: number, credential: Credential) {
    this.host = host;
    this.partition = partition;
    this.#parts = parts;
    this.#settings = settings;
    this.#credential = credential;
    this.#writer = host.hub.writer("proposals", partition, credential);
    const project = () => ({
      topics: ["missions", "verdicts", "effects"] as const,
      early: true,
      onEvent: (delivery: Delivery) => this.#onEvent(delivery),
    });
    this.#follower = new Follower(host, { name: "worker", layout: 1, partition, project });
    this.ready = this.#follower.ready.then(() => this.#announce());
  }

  send(event: WorkerEvent): void {
    // The council must first have read the grant, its renewals, and the outcomes that the attempt was told.
    const { positions } = this.#follower;
    this.#writer.send(event, [positions.last("missions"), positions.last("effects")]);
  }

  /** A worker's values reach the log without the environment's secrets. */
  store(value: unknown) {
    const secrets = environmentSecrets();
    const cleaned = secrets.length === 0 ? value : withoutSecrets(unpack(pack(value)), secrets);
    return this.host.artifacts.store(cleaned, this.#credential);
  }

  watch(proposal: string, attempt: Attempt): void {
    this.#watchers.set(proposal, attempt);
  }

  onEnded(attempt: Attempt, watched: Iterable<string>): void {
    this.#attempts.delete(attempt.grant.attempt);
    for (const proposal of watched) if (this.#watchers.get(proposal) === attempt) this.#watchers.delete(proposal);
  }

  resize(slots: number): void {
    this.#settings = { ...this.#settings, slots };
    if (!this.#leaving) this.#announce();
  }

  async finish(): Promise<void> {
    this.#leave();
    this.#announce();
    await this.#writer.synced();
    await this.#follower.finish();
  }

  close(): void {
    this.#leave();
    this.#follower.close();
  }

  #leave(): void {
    this.#leaving = true;
    this.#cancelRenewal?.();
    for (const attempt of this.#attempts.values()) attempt.end();
  }

  #announce(): void {
    const { slots } = this.#settings;
    const workers = [...this.#parts.workers.values()].filter(({ run }) => run).map(({ name }) => name);
    this.send({
      type: "HostAnnounced",
      workers,
      slots: this.#leaving ? 0 : slots,
      leaseMs: this.#leaseMs(),
      sole: this.host.hub.log.exclusive && !this.#settings.secondary,
    });
  }

  /**
   * A process that is busy with a synchronous call renews nothing, and must not be taken for dead. On an exclusive log
   * a lease need not run out at all, since the next owner drops this host as it starts. On a shared log it must, so
   * after one such call the host asks for leases that outlast the next.
   */
  #leaseMs(): number {
    if (this.host.hub.log.exclusive) return MAX_LEASE_MS;
    return Math.min(this.#settings.leaseMs + 3 * this.#stall.ms, MAX_LEASE_MS);
  }

  #onEvent(delivery: Delivery): void {
    const { event } = delivery as Delivery<"missions" | "verdicts" | "effects">;
    if (this.#leaving) return;
    if (event.type === "AttemptGranted" && event.holder === this.#writer.id) this.#begin(event);
    else if (event.type === "HostDropped" && event.holder === this.#writer.id) this.#announce();
    else if (event.type === "AttemptEnded") this.#attempts.get(event.attempt)?.end();
    else if (event.type === "TaskEnded" && event.attempt !== null) this.#attempts.get(event.attempt)?.end();
    else if (event.type === "SpendReserved") this.#onApplied(event.spend, null);
    // The council only repeats this, and waiting for it would cost a write's time in every step.
    else if (event.type === "EffectApplied") this.#onApplied(event.proposal, event.receipt);
    else if (delivery.topic === "verdicts" && "proposal" in event) this.#onNews(event as News);
  }

  #begin(grant: AttemptGrant): void {
    const { hub } = this.host;
    const worker = this.#parts.workers.get(grant.worker);
    if (!worker) throw new Error(`Broken invariant: granted ${grant.worker}, which was never announced`);
    const attempt = new Attempt(grant, this);
    this.#attempts.set(grant.attempt, attempt);
    if (!this.#cancelRenewal) this.#renewLater();
    const run = () => (attempt.ended ? undefined : attempt.run(worker, contextOf));
    (hub.backlog > MAX_BACKLOG ? hub.synced().then(run) : run())?.catch(hub.fail);
  }

  /** An idle host writes nothing. */
  #renew(): void {
    this.#cancelRenewal = undefined;
    if (!this.host.hub.log.exclusive) this.#noteStall();
    if (this.#attempts.size === 0) return;
    this.send({ type: "LeasesRenewed", attempts: [...this.#attempts.keys()] });
    this.#renewLater();
  }

  #renewLater(): void {
    const { clock } = this.host.hub;
    const delayMs = this.#settings.leaseMs / 3;
    this.#renewAt = clock.now() + delayMs;
    this.#cancelRenewal = clock.after(delayMs, () => this.#renew());
  }

  #noteStall(): void {
    const at = this.host.hub.clock.now();
    const ms = Math.ceil(at - this.#renewAt);
    const before = this.#leaseMs();
    if (ms > Math.max(this.#settings.leaseMs / 3, this.#stall.ms / 2)) {
      this.#stall = { ms: Math.max(ms, this.#stall.ms), at };
    } else if (at - this.#stall.at > STALL_MEMORY_MS) {
      this.#stall = { ms: 0, at };
    }
    if (this.#leaseMs() !== before) this.#announce();
  }

  #onApplied(proposal: string, receipt: Payload | null): void {
    this.#watchers.get(proposal)?.onOutcome(proposal, { status: "applied", receipt: receipt && unpack(receipt) });
    this.#watchers.delete(proposal);
  }

  #onNews(event: News): void {
    const { proposal } = event;
    const attempt = this.#watchers.get(proposal);
    if (!attempt) return;
    const outcome = outcomeOf(event);
    if (outcome) {
      attempt.onOutcome(proposal, outcome);
    } else if (event.type === "ProposalMatched") {
      attempt.onMatched(proposal, event.earlier);
      attempt.onParked(event.earlier, event.key, event.parkedOn);
      if (!attempt.awaits(event.earlier)) this.#watchers.delete(event.earlier);
    } else if (event.type === "ProposalParked" || event.type === "ProposalResumed") {
      attempt.onParked(proposal, "key" in event ? event.key : "", "on" in event ? event.on : null);
    }
    if (!attempt.awaits(proposal)) this.#watchers.delete(proposal);
  }
}

function outcomeOf(event: VerdictEvent): Outcome | undefined {
  if (event.type === "ProposalFulfilled") return { status: "applied", receipt: unpack(event.value) };
  if (event.type === "ProposalRefused")
    return { status: "refused", code: event.code, reason: event.reason, rules: [...event.rules] };
  if (event.type === "ProposalFailed") return { status: "failed", code: event.code, reason: event.reason, rules: [] };
  return event.type === "ProposalMatched" && event.outcome ? (unpack(event.outcome) as Outcome) : undefined;
}
