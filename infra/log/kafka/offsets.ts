// A reader's places as the committed offsets of a Kafka group, so that any copy of it can go on from them.
import type { Topic } from "../../../schemas/topics.ts";
import { type Cluster, OUTAGE_PATIENCE_MS, REQUEST_TIMEOUT_MS } from "./cluster.ts";
import { groupName } from "./options.ts";
import { GROUP_COORDINATOR, type Requests } from "./protocol.ts";

export interface Committed {
  topic: Topic;
  offset: number;
  /** Kafka keeps it with the offset. */
  note: string;
}

type Places<Fields> = { topic: string; partitions: ({ partition: number } & Fields)[] }[];
type Offsets = Places<{ offset: string; metadata: string | null }>;

interface OffsetRequests extends Requests {
  offsetFetch(request: { groupId: string; topics: Places<object> }): Promise<{ responses: Offsets }>;
  offsetCommit(request: {
    groupId: string;
    groupGenerationId: number;
    memberId: string;
    topics: Offsets;
  }): Promise<unknown>;
}

/** Kafka takes a commit from outside a group only while the group has no members, so nobody ever joins this one. */
const OUTSIDER = { groupGenerationId: -1, memberId: "" };

export class GroupOffsets {
  readonly #cluster: Cluster;
  readonly #groupId: string;

  constructor(cluster: Cluster, role: string) {
    this.#cluster = cluster;
    this.#groupId = groupName(cluster.prefix, role);
  }

  /** Leaves out the topics that have no offset. */
  async fetch(partition: number, wanted: readonly Topic[]): Promise<Committed[]> {
    const topics = wanted.map((topic) => ({ topic: this.#cluster.nameOf(topic), partitions: [{ partition }] }));
    const { responses } = await this.#send((requests) => requests.offsetFetch({ groupId: this.#groupId, topics }));
    return wanted.flatMap((topic) => {
      const found = responses.find((response) => response.topic === this.#cluster.nameOf(topic))?.partitions[0];
      const offset = Number(found?.offset ?? -1);
      return offset < 0 ? [] : [{ topic, offset, note: found?.metadata ?? "" }];
    });
  }

  async commit(partition: number, places: Committed[]): Promise<void> {
    const topics = places.map(({ topic, offset, note }) => ({
      topic: this.#cluster.nameOf(topic),
      partitions: [{ partition, offset: String(offset), metadata: note }],
    }));
    await this.#send((requests) => requests.offsetCommit({ groupId: this.#groupId, ...OUTSIDER, topics }));
  }

  #send<Answer>(request: (requests: OffsetRequests) => Promise<Answer>): Promise<Answer> {
    const cluster = this.#cluster;
    return cluster.retry(`use the offsets of group ${this.#groupId}`, OUTAGE_PATIENCE_MS, async () => {
      const search = { groupId: this.#groupId, coordinatorType: GROUP_COORDINATOR };
      const { coordinator } = await cluster.toAnyBroker((requests) => requests.findGroupCoordinator(search));
      return cluster.connections.send(coordinator, REQUEST_TIMEOUT_MS, (requests) =>
        request(requests as OffsetRequests),
      );
    });
  }
}
