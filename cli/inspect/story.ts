import type { Client } from "../../sdk/runtime/client/client.ts";
import { narrate } from "../../views/story/narrate.ts";
import { storyOf } from "../../views/story/story.ts";
import type { CommonFlags } from "../flags/common.ts";
import { drained, print, printJson } from "../output/terminal.ts";

export async function showStory(client: Client, id: string, { json }: CommonFlags): Promise<void> {
  const proposal = client.find(id) ? undefined : client.views.find((view) => view.proposals.get(id))?.proposals.get(id);
  const { view, partition, row } = await client.mustFind(proposal?.mission ?? id);
  for await (const { topic, offset, entry, event } of storyOf(client.host.hub, view, partition, row)) {
    const at = new Date(entry.at).toISOString();
    const text = narrate(event);
    if (json) printJson({ at, topic, partition, offset, text: text ?? null, event });
    else if (text) print(`${at}  ${text}`);
    await drained();
  }
}
