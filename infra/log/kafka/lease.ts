// A lease as membership of a consumer group. The group consumes nothing: it only deals out partition numbers.
import kafkajs from "kafkajs";
import { messageOf } from "../../../schemas/errors.ts";
import type { OpenStore } from "../../shell/store.ts";
import { Succession } from "../../shell/succession.ts";
import type { Lease, LeaseListener } from "../port.ts";
import { assignPartitions, type Holdings, type PartitionShare } from "./assignment.ts";
import { type Cluster, OUTAGE_PATIENCE_MS } from "./cluster.ts";
import type { Membership } from "./offsets.ts";
import { type BrokerAddress, groupName } from "./options.ts";
import { errorType, GROUP_COORDINATOR, type GroupMember, type Requests } from "./protocol.ts";
import { pause } from "./retry.ts";

/** The least that a broker allows by default. */
const SESSION_MS = 6_000;
/** Members learn of a join or a departure only from a heartbeat, so this sets the speed of a hand-over. */
const HEARTBEAT_MS = 200;
const HEARTBEAT_TIMEOUT_MS = 3_000;
const JOIN_TIMEOUT_MS = 2 * SESSION_MS;
const PROTOCOL = "pawl-by-number";
const MUST_JOIN_AGAIN = ["REBALANCE_IN_PROGRESS", "ILLEGAL_GENERATION", "UNKNOWN_MEMBER_ID"];

const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;

export class GroupLease implements Lease {
  readonly #cluster: Cluster;
  readonly #groupId: string;
  readonly #topic: string;
  readonly #onChange: LeaseListener;
  readonly #warm: (() => number[]) | undefined;
  #succession: Succession | undefined;
  #coordinator: BrokerAddress | undefined;
  #memberId = "";
  #generationId = -1;
  #share: number[] = [];
  /** The partitions that the group was last told this member is warm for. */
  #reportedWarm: number[] = [];
  #mustJoin = true;
  #renewals = 0;
  #released = false;
  #wake = new AbortController();

  /** It deals out the partitions of `topic`, and Kafka's own tools show the shares as such. */
  constructor(cluster: Cluster, role: string, topic: string, onChange: LeaseListener, warm?: () => number[]) {
    this.#cluster = cluster;
    this.#groupId = groupName(cluster.prefix, role);
    this.#topic = topic;
    this.#onChange = onChange;
    this.#warm = warm;
  }

  /** For a commit of the group's offsets. */
  get membership(): Membership {
    return { memberId: this.#memberId, groupGenerationId: this.#generationId };
  }

  /** Resolves after the first call of `onChange`. With `openStore`, it first takes its dead predecessor out of the group. */
  async start(openStore?: OpenStore): Promise<void> {
    this.#succession = openStore && new Succession(openStore, this.#groupId);
    await this.#leave(this.#succession?.predecessor);
    await this.#cluster.retry(`join group ${this.#groupId}`, OUTAGE_PATIENCE_MS, () => this.#step());
    void this.#hold();
  }

  renew(): void {
    this.#renewals++;
    this.#mustJoin = true;
    this.#wake.abort();
  }

  async release(): Promise<void> {
    if (this.#released) return;
    this.#released = true;
    this.#wake.abort();
    await this.#leave(this.#memberId);
    this.#succession?.close();
  }

  async #hold(): Promise<void> {
    while (!this.#released && !this.#cluster.closed.aborted) {
      this.#wake = new AbortController();
      if (!this.#mustJoin) await pause(HEARTBEAT_MS, this.#wake.signal);
      try {
        await this.#cluster.retry(`stay in group ${this.#groupId}`, Infinity, () => this.#step());
      } catch (error) {
        if (this.#released) return;
        // Nobody awaits this loop, and an administrator can mend the cause, such as an ACL, while it runs.
        this.#cluster.logger.error(messageOf(error));
        await pause(SESSION_MS, this.#wake.signal);
      }
    }
  }

  async #step(): Promise<void> {
    if (this.#released) return;
    try {
      // A partition may be waiting to move here until this member has caught up with it.
      this.#mustJoin ||= this.#warm?.().some((partition) => !this.#reportedWarm.includes(partition)) ?? false;
      if (this.#mustJoin) await this.#join();
      else await this.#heartbeat();
    } catch (error) {
      const type = errorType(error) ?? "";
      if (MUST_JOIN_AGAIN.includes(type)) this.#mustJoin = true;
      else this.#coordinator = undefined;
      if (type === "UNKNOWN_MEMBER_ID") {
        this.#memberId = "";
        this.#share = [];
      }
      throw error;
    }
  }

  async #heartbeat(): Promise<void> {
    const request = { ...this.#identity(), groupGenerationId: this.#generationId };
    await this.#send(HEARTBEAT_TIMEOUT_MS, (requests) => requests.heartbeat(request));
  }

  async #join(): Promise<void> {
    const renewals = this.#renewals;
    const partitions = await this.#cluster.partitionCount(this.#topic);
    const warm = this.#warm?.();
    this.#reportedWarm = warm ?? [];
    const userData = this.#encode(this.#share, warm);
    const metadata = MemberMetadata.encode({ version: 0, topics: [this.#topic], userData });
    const { memberId, generationId, members } = await this.#send(JOIN_TIMEOUT_MS, (requests) =>
      requests.joinGroup({
        ...this.#identity(),
        sessionTimeout: SESSION_MS,
        rebalanceTimeout: SESSION_MS,
        groupProtocols: [{ name: PROTOCOL, metadata }],
      }),
    );
    this.#memberId = memberId;
    this.#generationId = generationId;
    if (this.#released) return this.#leave(memberId);
    this.#succession?.note(memberId);

    // Only the group's leader is told of the members. The others send an empty list.
    const groupAssignment = this.#assign(members, partitions);
    const { memberAssignment } = await this.#send(JOIN_TIMEOUT_MS, (requests) =>
      requests.syncGroup({ ...this.#identity(), generationId, groupAssignment }),
    );
    const { owned, others: standby = [] } = this.#decode(memberAssignment);
    this.#share = owned;
    this.#mustJoin = this.#renewals !== renewals;
    if (this.#released) return;
    try {
      this.#onChange([...owned], standby);
    } catch (error) {
      // Thrown onward, it would pass for a failure of Kafka and be retried without a word.
      this.#cluster.logger.error({ err: error }, `The holder of ${this.#groupId} failed to take up its share`);
    }
  }

  #assign(members: GroupMember[], partitions: number) {
    const held = new Map<string, Holdings>();
    for (const { memberId, memberMetadata } of members) {
      const { owned, others } = this.#decode(MemberMetadata.decode(memberMetadata)?.userData);
      held.set(memberId, { owned, warm: others });
    }
    const assignmentOf = ({ owned, standby }: PartitionShare) => this.#encode(owned, standby);
    const shares = [...assignPartitions(held, partitions)];
    return shares.map(([memberId, share]) => ({ memberId, memberAssignment: assignmentOf(share) }));
  }

  async #leave(memberId: string | undefined): Promise<void> {
    if (!memberId) return;
    try {
      await this.#send(HEARTBEAT_TIMEOUT_MS, (requests) => requests.leaveGroup({ groupId: this.#groupId, memberId }));
    } catch (error) {
      this.#cluster.logger.debug(`Could not leave ${this.#groupId}, so the session will expire: ${messageOf(error)}`);
    }
  }

  async #send<Answer>(timeoutMs: number, request: (requests: Requests) => Promise<Answer>): Promise<Answer> {
    const search = { groupId: this.#groupId, coordinatorType: GROUP_COORDINATOR };
    const coordinator =
      this.#coordinator ??
      (await this.#cluster.toAnyBroker((requests) => requests.findGroupCoordinator(search))).coordinator;
    this.#coordinator = coordinator;
    return this.#cluster.connections.send(coordinator, timeoutMs, request);
  }

  #identity() {
    return { groupId: this.#groupId, memberId: this.#memberId };
  }

  /** `others` are the partitions that a member is warm for, or is to stand by for. */
  #encode(owned: number[], others: number[] | undefined): Buffer {
    const userData = Buffer.from(others ? JSON.stringify(others) : "");
    return MemberAssignment.encode({ version: 0, assignment: { [this.#topic]: owned }, userData });
  }

  #decode(encoded: Buffer | undefined): { owned: number[]; others: number[] | undefined } {
    const decoded = encoded?.length ? MemberAssignment.decode(encoded) : undefined;
    const others = decoded?.userData?.length ? JSON.parse(decoded.userData.toString()) : undefined;
    return { owned: decoded?.assignment[this.#topic] ?? [], others };
  }
}
