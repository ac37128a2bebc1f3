// Reads a mission's story a page at a time, and then only its last page, whenever the mission has moved.
import { useState } from "preact/hooks";
import { get } from "../http.ts";
import { useLoaded, type Watched } from "../live.ts";
import { queryString } from "../route.ts";
import type { StoryEvent } from "../shapes.ts";

const PAGE_EVENTS = 1_000;
/** A longer story is read in parts of this size, and only one part is held. */
export const PART_EVENTS = 50_000;

interface Story {
  events: StoryEvent[];
  /** The cursor of the page to read next, and how many of `events` come before that page. */
  cursor: string | null;
  before: number;
  /** The mission's revision when the last page was asked for. Undefined while pages remain. */
  revision: string | undefined;
}

export function useStory(mission: string, revision: string): Watched<Story> & { readOn: (() => void) | undefined } {
  const [from, setFrom] = useState<string | null>(null);
  const isFull = (story: Story) => story.before >= PART_EVENTS;
  const isBehind = (story: Story) => story.revision !== revision && !isFull(story);

  async function readPage(signal: AbortSignal, last?: Story): Promise<Story> {
    if (last && !isBehind(last)) return last;
    const { events: held, cursor, before } = last ?? { events: [], cursor: from, before: 0 };
    const path = `missions/${encodeURIComponent(mission)}/story${queryString({ cursor, limit: PAGE_EVENTS })}`;
    const page = await get<{ events: StoryEvent[]; next: string | null }>(path, signal);
    const events = held.slice(0, before).concat(page.events);
    if (page.next === null) return { events, cursor, before, revision };
    return { events, cursor: page.next, before: events.length, revision: undefined };
  }

  const story = useLoaded(`${from} ${mission}`, readPage, isBehind);
  const { data } = story;
  return { ...story, readOn: data && isFull(data) ? () => setFrom(data.cursor) : undefined };
}
