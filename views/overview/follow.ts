// Keeps the view of one partition up to date. It takes only durable records, so what it shows survives a crash.
import { Follower } from "../../infra/shell/follower.ts";
import type { Host } from "../../infra/shell/host.ts";
import type { Tables } from "../../infra/shell/store.ts";
import { keyOf } from "../../infra/shell/table.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { CheckedRecord } from "../../infra/stream/record-checker.ts";
import type { Topic } from "../../schemas/topics.ts";
import { noteOffset, project } from "./project.ts";
import { openView, STORY_TOPICS } from "./state.ts";

export interface ViewListener {
  /** The view has taken the event. */
  onEvent(delivery: Delivery): void;
  /** The view has taken a record that holds events of these missions. */
  onMissions(missions: Set<string>): void;
}

export function followView(host: Host, partition: number, listener: ViewListener) {
  function projection(tables: Tables) {
    const view = openView(tables);
    return {
      view,
      topics: [...STORY_TOPICS, "findings", "commands"] as const,
      early: false,
      onEvent(delivery: Delivery) {
        project(view, delivery);
        listener.onEvent(delivery);
      },
      onRecord(topic: Topic, reading: CheckedRecord) {
        const offset = reading.cursor.offset - 1;
        const story = STORY_TOPICS.find((name) => name === topic);
        if (!story) return;
        if (reading.void || reading.setAside) view.skipped.set(keyOf(topic, offset), true);
        const missions = new Set<string>();
        for (const { event } of reading.deliveries)
          if ("mission" in event && event.mission !== null) missions.add(event.mission);
        for (const mission of missions) noteOffset(view, mission, story, offset);
        listener.onMissions(missions);
      },
    };
  }
  return new Follower(host, { name: "view", layout: 8, partition, project: projection });
}
