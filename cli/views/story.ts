import type { Client } from "../../sdk/client.ts";
import { narrate } from "../../services/ledger/narrate.ts";
import { storyOf } from "../../services/ledger/story.ts";
import type { CommonFlags } from "../options.ts";
import { drained, print, printJson } from "../terminal.ts";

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
