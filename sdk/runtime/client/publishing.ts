// Puts a policy in force. One that an operator published stays until someone says otherwise, whatever restarts.

import type { Of } from "../../../schemas/batches.ts";
import type { Command } from "../../../schemas/events/commands.ts";
import { policyVersion } from "../../../schemas/events/parts.ts";
import type { View } from "../../../views/overview/state.ts";
import type { PolicyDocuments } from "../../define/documents.ts";
import type { Client } from "./client.ts";

type Publication = Omit<Of<Command, "PublishPolicy">, "type">;

/**
 * For a start or a deploy: publishes the release's catalog, and its policy unless an operator's is in force.
 * Resolves with whether the council has answered.
 */
export async function publishRelease(client: Client, documents: PolicyDocuments): Promise<boolean> {
  await client.catchUp();
  const standing = operatorsVersion(client.views[0]);
  if (standing !== undefined && standing !== policyVersion(documents.policy)) {
    client.host.hub.logger.warn(
      { inForce: standing, colonys: policyVersion(documents.policy) },
      "an operator's policy is in force, and not the colony's own. Compare them with pawl policy diff, and replace it with pawl policy publish",
    );
  }
  return send(client, { ...documents, source: "colony", replacesOperators: false, author: null });
}

/** Resolves with whether the council has answered. */
export async function publishPolicy(client: Client, publication: Publication): Promise<boolean> {
  await client.catchUp();
  return send(client, publication);
}

/** Sends it to each partition in which it would change something. Call it once the client has caught up. */
async function send(client: Client, publication: Publication): Promise<boolean> {
  const credential = await client.operator();
  const publishing = client.views.map(
    (view, partition) =>
      changesNothing(view, publication) ||
      client.command(partition, { type: "PublishPolicy", ...publication }, credential),
  );
  return (await Promise.all(publishing)).every(Boolean);
}

/** For `setPolicy`. This process may be of an earlier release, so the catalog in force stays. */
export async function overridePolicy(client: Client, { policy, catalog }: PolicyDocuments): Promise<string> {
  await client.catchUp();
  const hasCatalog = client.views.every((view) => view.catalog.get("current"));
  await send(client, {
    policy,
    catalog: hasCatalog ? null : catalog,
    source: "operator",
    replacesOperators: true,
    author: null,
  });
  return policyVersion(policy);
}

/** A remote client publishes nothing, so it says when nobody else has. */
export function warnOfNoPolicy({ views, host }: Client): void {
  if (views.every((view) => view.policy.get("current") || queuedIn(view).length > 0)) return;
  host.hub.logger.warn("the log has no policy, so every action is refused until you run pawl policy publish");
}

/** The policies that the council has yet to read. */
function queuedIn(view: View): Publication[] {
  return [...view.unread.values()].filter((command) => command.type === "PublishPolicy");
}

function changesNothing(view: View, { policy, catalog, source, replacesOperators }: Publication): boolean {
  const current = view.policy.get("current");
  if (!current || queuedIn(view).length > 0) return false;
  if (catalog && catalog.text !== view.catalog.get("current")?.text) return false;
  if (current.hash === policyVersion(policy)) return current.source === source;
  return current.source === "operator" && source === "colony" && !replacesOperators;
}

/** The version of the operator's policy that is in force, or will be once the council has read its commands. */
function operatorsVersion(view: View | undefined): string | undefined {
  const told = view && queuedIn(view).findLast(({ replacesOperators }) => replacesOperators);
  const standing = told ? { hash: policyVersion(told.policy), source: told.source } : view?.policy.get("current");
  return standing?.source === "operator" ? standing.hash : undefined;
}
