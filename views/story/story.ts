// Every event of one mission, from the three journals, each after its cause.
import { keyOf } from "../../infra/shell/table.ts";
import { START } from "../../infra/stream/chain.ts";
import { type Delivery, precedents } from "../../infra/stream/delivery.ts";
import type { Hub } from "../../infra/stream/hub.ts";
import { RecordChecker } from "../../infra/stream/record-checker.ts";
import { openSeal, writerOf } from "../../infra/stream/seal.ts";
import { type MissionRow, STORY_TOPICS, type StoryTopic, type View } from "../overview/state.ts";

export type StoryDelivery = Delivery<StoryTopic> & { offset: number };

export async function* storyOf(
  hub: Hub,
  view: View,
  partition: number,
  mission: MissionRow,
): AsyncGenerator<StoryDelivery> {
  const lanes = await Promise.all(
    STORY_TOPICS.map(async (topic) => {
      const events = eventsOf(hub, view, partition, mission, topic);
      return { events, head: (await events.next()).value };
    }),
  );
  for (;;) {
    const heads = lanes.flatMap(({ head }) => head ?? []).sort((a, b) => a.entry.at - b.entry.at);
    const follows = (told: StoryDelivery) =>
      heads.some((other) =>
        precedents(told).some((cause) => cause.topic === other.topic && cause.number >= other.number),
      );
    const next = heads.find((told) => !follows(told)) ?? heads[0];
    const lane = lanes.find(({ head }) => head === next);
    if (!next || !lane) return;
    yield next;
    lane.head = (await lane.events.next()).value;
  }
}

async function* eventsOf(
  hub: Hub,
  view: View,
  partition: number,
  mission: MissionRow,
  topic: StoryTopic,
): AsyncGenerator<StoryDelivery, undefined> {
  const address = hub.address(topic, partition);
  const reader = new RecordChecker(address, hub.keyring);
  for (const [first, last] of mission.spans[topic]) {
    for (let offset = first; offset <= last; ) {
      const page = await hub.log.read(topic, partition, offset);
      if (page.length === 0) return;
      for (const record of page.filter(
        (stored) => stored.offset <= last && !view.skipped.get(keyOf(topic, stored.offset)),
      )) {
        const seal = openSeal(address, record);
        if (seal?.count === 0) continue;
        // The view has checked the chain. This checks only that the record is still as it was signed.
        const chain = seal && { epoch: seal.epoch, owner: writerOf(seal), count: seal.first - 1, head: seal.parent };
        const { deliveries, setAside } = reader.read({ ...START, ...chain, offset: record.offset }, record);
        if (setAside) throw reader.halt(record.offset, setAside);
        for (const delivery of deliveries as Delivery<StoryTopic>[]) {
          if ("mission" in delivery.event && delivery.event.mission === mission.id)
            yield { ...delivery, offset: record.offset };
        }
      }
      offset += page.length;
    }
  }
}
