// Offers this process's slots, runs the attempts that it is granted, and brings each the news of its proposals.

import type { Credential } from "../../infra/keys/authority.ts";
import { environmentSecrets } from "../../infra/secrets/recognise.ts";
import { withoutSecrets } from "../../infra/secrets/redact.ts";
import type { Cache } from "../../infra/shell/checkpoints.ts";
import type { Projection } from "../../infra/shell/follower.ts";
import { Follower } from "../../infra/shell/follower.ts";
import type { Host } from "../../infra/shell/host.ts";
import { eachPartition, type Running, together } from "../../infra/shell/running.ts";
import { type CacheOwner, openCache } from "../../infra/shell/snapshots.ts";
import type { Tables } from "../../infra/shell/store.ts";
import { Succession } from "../../infra/shell/succession.ts";
import { keyOf } from "../../infra/shell/table.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { InboxWriter } from "../../infra/stream/hub.ts";
import type { Cancel } from "../../infra/time/clock.ts";
import { outcomeOf } from "../../schemas/definitions/outcomes.ts";
import { namesOf, partNamed } from "../../schemas/definitions/release.ts";
import type { Parts } from "../../schemas/definitions/workers.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import { type Payload, pack, unpack } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { TaskHistories } from "../../views/task-history.ts";
import { Attempt, type AttemptGrant, type AttemptHost } from "./attempt.ts";
import { contextOf } from "./context.ts";
import { Returned } from "./proposing.ts";
import { SuspendedAttempts } from "./suspended.ts";

interface WorkerSettings {
  /** How many attempts run at once, in each partition. */
  slots: number;
  leaseMs: number;
  /** The default is all of them. */
  partitions?: number[] | undefined;
  /** Its workers are at the other end of HTTP. It may share its process with the main host, and must not displace it. */
  remote?: boolean;
}

export const WORKER_CACHE = { name: "worker", layout: 3 };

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
  const partitions = settings.partitions ?? eachPartition(host.hub, (partition) => partition);
  const owners = partitions.map((partition) => ({ ...WORKER_CACHE, partition, credential }));
  const opened = await Promise.all(owners.map(async (owner) => ({ ...owner, cache: await openCache(host, owner) })));
  const hosts = opened.map((owner) => new WorkerHost(host, parts, settings, owner));
  return {
    ...together(hosts),
    resize(slots) {
      for (const each of hosts) each.resize(slots);
    },
  };
}

interface Announcement {
  /** The release is large, and is left out where the orchestrator has it already or has no more use for it. */
  withRelease?: boolean;
  /** The dead host whose place this one takes. */
  replaces?: string | undefined;
}

class WorkerHost implements Running, AttemptHost {
  readonly host: Host;
  readonly partition: number;
  readonly ready: Promise<void>;
  readonly #parts: Parts;
  #settings: WorkerSettings;
  readonly #credential: Credential;
  readonly #writer: InboxWriter<"proposals">;
  readonly #follower: Follower<Projection & { histories: TaskHistories }>;
  /** On an exclusive log, every earlier host is known to be gone. */
  readonly #succession: Succession | undefined;
  readonly #attempts = new Map<number, Attempt>();
  readonly #suspended = new SuspendedAttempts();
  /** How much of its task's history each attempt has been given. */
  readonly #given = new WeakMap<Attempt, number>();
  /** By proposal. Attempts of several tasks may share one. */
  readonly #watchers = new Map<string, Set<Attempt>>();
  #cancelRenewal: Cancel | undefined;
  /** When the next renewal is due. */
  #renewAt = 0;
  /** The longest recent time for which this process did nothing, as in a synchronous call, and when that ended. */
  #stall = { ms: 0, at: 0 };
  #leaving = false;

  constructor(host: Host, parts: Parts, settings: WorkerSettings, owner: CacheOwner & { cache: Cache }) {
    const { partition, credential } = owner;
    this.host = host;
    this.partition = partition;
    this.#parts = parts;
    this.#settings = settings;
    this.#credential = credential;
    this.#writer = host.hub.writer("proposals", partition, credential);
    const project = (tables: Tables) => ({
      histories: new TaskHistories(tables),
      topics: ["missions", "verdicts", "effects"] as const,
      early: true,
      onEvent: (delivery: Delivery) => this.#onEvent(delivery),
    });
    this.#follower = new Follower(host, { ...owner, project });
    if (!settings.remote) this.#follower.reportLagAs("worker");
    const place = `${settings.remote ? "remote-worker" : "worker"}-${partition}`;
    this.#succession = host.hub.log.exclusive ? undefined : new Succession(host.openStore, place);
    this.ready = this.#follower.ready.then(() => {
      if (this.#leaving) return;
      this.#announce({ replaces: this.#succession?.predecessor });
      this.#succession?.note(this.#writer.id);
    });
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
    this.#watchers.set(proposal, (this.#watchers.get(proposal) ?? new Set()).add(attempt));
  }

  suspend(attempt: Attempt): boolean {
    if (this.#settings.remote) return false;
    this.#attempts.delete(attempt.grant.attempt);
    this.#suspended.keep(attempt);
    return true;
  }

  onEnded(attempt: Attempt, watched: Iterable<string>): void {
    this.#attempts.delete(attempt.grant.attempt);
    this.#suspended.forget(attempt);
    for (const proposal of watched) this.#unwatch(proposal, attempt);
  }

  resize(slots: number): void {
    // The orchestrator forgets a host that has no slots, and with it the host's release.
    const withRelease = this.#settings.slots === 0;
    this.#settings = { ...this.#settings, slots };
    if (!this.#leaving) this.#announce({ withRelease });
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
    this.#succession?.close();
  }

  #leave(): void {
    this.#leaving = true;
    this.#cancelRenewal?.();
    for (const attempt of this.#attempts.values()) attempt.end();
    this.#suspended.endAll();
  }

  #announce({ withRelease = !this.#leaving, replaces }: Announcement = {}): void {
    const { slots } = this.#settings;
    const workers = [...this.#parts.workers.values()].filter(({ run }) => run).flatMap(namesOf);
    this.send({
      type: "HostAnnounced",
      workers,
      release: withRelease ? pack(this.#parts.release()) : null,
      slots: this.#leaving ? 0 : slots,
      leaseMs: this.#leaseMs(),
      sole: this.host.hub.log.exclusive && !this.#settings.remote,
      replaces: replaces ?? null,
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
    if (delivery.topic === "missions") this.#follower.projection.histories.evolve(event as MissionEvent);
    if (this.#leaving) return;
    if (event.type === "TaskEnded") this.#suspended.end(event);
    if (event.type === "AttemptGranted") this.#onGrant(event);
    else if (event.type === "HostDropped" && event.holder === this.#writer.id) this.#announce();
    else if (event.type === "AttemptEnded") this.#attempts.get(event.attempt)?.end();
    else if (event.type === "TaskEnded" && event.attempt !== null) this.#attempts.get(event.attempt)?.end();
    else if (event.type === "SpendReserved") this.#onApplied(event.spend, null);
    // The council only repeats this, and waiting for it would cost a write's time in every step.
    else if (event.type === "EffectApplied") this.#onApplied(event.proposal, event.receipt);
    else if (delivery.topic === "verdicts" && "proposal" in event) this.#onNews(event as News);
  }

  #onGrant(grant: AttemptGrant): void {
    const kept = this.#suspended.take(grant, this.#writer.id);
    if (grant.holder !== this.#writer.id) return;
    const { mission, task, attempt: id } = grant;
    if (grant.continues && !kept)
      return this.send({
        type: "AttemptAbandoned",
        mission,
        attempt: id,
        how: "evicted",
        reason: "",
        awaits: [],
        afterMs: 0,
      });

    const { histories } = this.#follower.projection;
    const entries = histories.entries(keyOf(mission, task), kept && this.#given.get(kept));
    const attempt = kept ?? new Attempt(grant, this, entries);
    this.#given.set(attempt, histories.boundsOf(keyOf(mission, task)).end);
    this.#attempts.set(id, attempt);
    if (!this.#cancelRenewal) this.#renewLater();
    if (kept) kept.resume(grant, entries);
    else this.#run(attempt);
  }

  #run(attempt: Attempt): void {
    const { grant } = attempt;
    const { hub } = this.host;
    const worker = partNamed(this.#parts.workers, grant.worker);
    if (!worker) throw new Error(`Broken invariant: granted ${grant.worker}, which was never announced`);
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
    this.#tell(proposal, (attempt) =>
      attempt.onOutcome(proposal, { status: "applied", receipt: receipt && unpack(receipt) }),
    );
  }

  #onNews(event: News): void {
    const { proposal } = event;
    this.#tell(proposal, (attempt) => {
      const outcome = outcomeOf(event);
      if (outcome && event.type === "ProposalMatched") {
        attempt.onOutcome(proposal, outcome, event.earlier);
      } else if (outcome) {
        attempt.onOutcome(proposal, outcome);
      } else if (event.type === "ProposalQueued") {
        attempt.onQueued(proposal, true);
      } else if (event.type === "ProposalReturned") {
        attempt.onOutcome(proposal, { status: "applied", receipt: new Returned(event.earlier) });
      } else if (event.type === "ProposalMatched") {
        attempt.onMatched(proposal, event.earlier, event.defers);
        attempt.onParked(event.earlier, event.key, event.parkedOn);
        if (!attempt.awaits(event.earlier)) this.#unwatch(event.earlier, attempt);
      } else if (event.type === "ProposalParked" || event.type === "ProposalResumed") {
        attempt.onQueued(proposal, false);
        attempt.onParked(proposal, "key" in event ? event.key : "", "on" in event ? event.on : null);
      }
    });
  }

  #tell(proposal: string, give: (attempt: Attempt) => void): void {
    for (const attempt of this.#watchers.get(proposal) ?? []) {
      attempt.deliver(() => {
        give(attempt);
        if (!attempt.awaits(proposal)) this.#unwatch(proposal, attempt);
      });
    }
  }

  #unwatch(proposal: string, attempt: Attempt): void {
    const watchers = this.#watchers.get(proposal);
    watchers?.delete(attempt);
    if (watchers?.size === 0) this.#watchers.delete(proposal);
  }
}
