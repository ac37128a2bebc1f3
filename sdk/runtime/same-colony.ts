// A log belongs to one colony. A second colony would replace the first one's policy, leave its open missions without
// workers, and take its finished missions for its own.
import type { Catalog } from "../../schemas/definitions/catalog.ts";
import { InputError } from "../../schemas/errors.ts";
import { type Payload, unpack } from "../../schemas/events/parts.ts";
import type { View } from "../../views/overview/state.ts";
import type { Client } from "./client/client.ts";

/** Throws if the log holds the policy of a colony other than the one that `policy` was loaded for. */
export function checkSameColony(client: Client, policy: Payload): void {
  const [logged] = client.views.flatMap(policiesOf);
  if (!logged || logged.text === policy.text) return;
  const [theirs, ours] = [catalogOf(logged), catalogOf(policy)];
  if (theirs.colony === undefined ? sharesParts(theirs, ours) : theirs.colony === ours.colony) return;
  const owner = theirs.colony ?? `with the workers ${Object.keys(theirs.workers).join(", ")}`;
  throw new InputError(
    `${client.host.hub.log.location} is the log of the colony ${owner}, so ${ours.colony} cannot use it. ` +
      `Give ${ours.colony} a log of its own, with --data or on Kafka with --prefix. ` +
      "If it is the same colony under a new name, change the name back.",
  );
}

/** The policy in force, and those that the council has yet to read. */
function policiesOf(view: View): Payload[] {
  const current = view.policy.get("current");
  const unread = [...view.unread.values()].flatMap((command) =>
    command.type === "PublishPolicy" ? [command.policy] : [],
  );
  return current ? [view.policies.must(current.hash)] : unread;
}

function catalogOf(policy: Payload): Catalog {
  return (unpack(policy) as unknown as { catalog: Catalog }).catalog;
}

/** For a log that does not name its colony. Workers and actions come and go, but not all at once. */
function sharesParts(theirs: Catalog, ours: Catalog): boolean {
  return (["workers", "actions"] as const).every((kind) => {
    const names = Object.keys(theirs[kind]);
    return names.length === 0 || names.some((name) => Object.hasOwn(ours[kind], name));
  });
}
