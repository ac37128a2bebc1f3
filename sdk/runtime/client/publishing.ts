// Puts a policy in force. One that an operator published stays until someone says otherwise, whatever restarts.

import type { Documents, Publication } from "../../../policy/publication.ts";
import { afterPublishing, isSame } from "../../../policy/publication.ts";
import type { Catalog } from "../../../schemas/definitions/catalog.ts";
import type { Release } from "../../../schemas/definitions/release.ts";
import { InputError } from "../../../schemas/errors.ts";
import { policyVersion, unpackShared } from "../../../schemas/events/parts.ts";
import { digest } from "../../../schemas/values/digest.ts";
import type { View } from "../../../views/overview/state.ts";
import type { Colony } from "../../define/colony.ts";
import { type PolicyDocuments, planDocument } from "../../define/documents.ts";
import type { Client } from "./client.ts";

/**
 * For a start or a deploy: publishes the release's catalog, and its policy unless an operator's is in force.
 * Resolves with whether the council has answered.
 */
export async function publishRelease(client: Client, documents: PolicyDocuments): Promise<boolean> {
  await client.catchUp();
  const standing = operatorsVersion(client.views[0]);
  if (standing !== undefined && standing !== policyVersion(documents.policy)) {
    client.host.hub.logger.warn(
      { inForce: standing, ofColony: policyVersion(documents.policy) },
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
  const problems = problemsWith(client.views, publication);
  if (problems.length > 0) throw new InputError(`invalid_policy: ${problems.join("\n")}`);
  const credential = await client.operator();
  const publishing = client.views.map(
    (view, partition) =>
      changesNothing(view, publication) ||
      client.command(partition, { type: "PublishPolicy", ...publication }, credential),
  );
  return (await Promise.all(publishing)).every(Boolean);
}

/** A source's key cannot publish the plans that it starts, so a deploy does. Resolves with whether the orchestrator has answered. */
export async function publishSourcePlans(client: Client, { sources, plans, parts }: Colony): Promise<boolean> {
  const started = new Set(sources.flatMap(({ message, plan = plans[0] }) => (message ? [] : [plan])));
  const publishing = [...started].flatMap((each) => {
    const plan = planDocument(each, parts);
    return client.views.map(
      async (view, partition) =>
        view.plans.get(digest(plan.text)) !== undefined ||
        client.command(partition, { type: "PublishPlan", plan }, await client.operator()),
    );
  });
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
  return view.unread.values().filter((command) => command.type === "PublishPolicy");
}

/** Why the council would refuse it. Each partition is asked, so that none adopts what another refuses. */
export function problemsWith(views: readonly View[], publication: Publication): string[] {
  const outcomes = views.map((view) => outcomeIn(view, publication));
  return [...new Set(outcomes.flatMap((outcome) => ("problems" in outcome ? outcome.problems : [])))];
}

/** What would be in force once the council has read the commands that wait for it, and then this one. */
function outcomeIn(view: View, publication: Publication): ReturnType<typeof afterPublishing> {
  return afterPublishing(documentsToCome(view), publication, hasCountedIn(view));
}

/** What will be in force once the council has read the commands that wait for it. */
function documentsToCome(view: View): Documents | undefined {
  let current = documentsIn(view);
  for (const queued of queuedIn(view)) {
    const next = afterPublishing(current, queued, hasCountedIn(view));
    if (!("problems" in next)) current = next;
  }
  return current;
}

const hasCountedIn = (view: View) => (cap: string) => Boolean(view.charged.get(cap));

/** The release that was published last, though the council may not have read that yet. */
export async function publishedRelease(client: Client, view: View): Promise<Release | undefined> {
  await client.catchUp();
  const documents = documentsToCome(view);
  return documents && (unpackShared(documents.catalog) as unknown as Catalog).release;
}

export function documentsIn(view: View): Documents | undefined {
  const current = view.policy.get("current");
  if (!current) return undefined;
  const counters = view.counters.get("current") ?? null;
  return {
    policy: view.policies.must(current.hash),
    catalog: view.catalog.must("current"),
    counters,
    source: current.source,
  };
}

function changesNothing(view: View, publication: Publication): boolean {
  const current = documentsIn(view);
  if (!current || queuedIn(view).length > 0) return false;
  const next = outcomeIn(view, publication);
  return !("problems" in next) && isSame(current, next);
}

/** The version of the operator's policy that is in force, or will be once the council has read its commands. */
function operatorsVersion(view: View | undefined): string | undefined {
  const told = view && queuedIn(view).findLast(({ replacesOperators }) => replacesOperators);
  const standing = told ? { hash: policyVersion(told.policy), source: told.source } : view?.policy.get("current");
  return standing?.source === "operator" ? standing.hash : undefined;
}
