// Puts a policy, and the catalog that it was checked against, in force.
import type { Payload } from "../../../schemas/events/parts.ts";
import { POLICY_HASH_DIGITS } from "../../../schemas/events/parts.ts";
import { digest } from "../../../schemas/values/digest.ts";
import type { PolicyDocuments } from "../../define/documents.ts";
import type { Client } from "./client.ts";

export const versionOf = (policy: Payload) => digest(policy.text, POLICY_HASH_DIGITS);

/** Publishes to each partition whatever is not in force there. */
export async function publishPolicy(client: Client, { policy, catalog }: PolicyDocuments) {
  const version = versionOf(policy);
  const credential = await client.operator();
  await client.catchUp();
  const publishing = client.views.map((view, partition) => {
    const isQueued = [...view.unread.values()].some(
      ({ type }) => type === "PublishPolicy" || type === "PublishCatalog",
    );
    if (isQueued || view.policy.get("current")?.hash !== version)
      return client.command(partition, { type: "PublishPolicy", policy, catalog }, credential);
    if (view.catalog.get("current")?.text === catalog.text) return true;
    return client.command(partition, { type: "PublishCatalog", catalog }, credential);
  });
  return { version, decided: (await Promise.all(publishing)).every(Boolean) };
}
