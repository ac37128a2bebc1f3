// A log belongs to one colony. A second colony would replace the first one's policy, leave its open missions without
// workers, and take its finished missions for its own.
import type { Catalog } from "../../schemas/definitions/catalog.ts";
import { InputError } from "../../schemas/errors.ts";
import { type Payload, unpack } from "../../schemas/events/parts.ts";
import type { View } from "../../views/overview/state.ts";
import type { Client } from "./client/client.ts";

/** Throws if the log holds the catalog of another colony. */
export function checkSameColony(client: Client, catalog: Payload): void {
  const [logged] = client.views.flatMap(catalogsOf);
  if (!logged || logged.text === catalog.text) return;
  const [theirs, ours] = [parsed(logged), parsed(catalog)];
  const isRenamed = (from: Catalog, to: Catalog) => to.formerly?.includes(from.colony ?? "");
  if (theirs.colony === undefined ? sharesParts(theirs, ours) : theirs.colony === ours.colony) return;
  if (isRenamed(theirs, ours) || isRenamed(ours, theirs)) return;
  const owner = theirs.colony ?? `with the workers ${Object.keys(theirs.workers).join(", ")}`;
  throw new InputError(
    `${client.host.hub.log.location} is the log of the colony ${owner}, so ${ours.colony} cannot use it. ` +
      `Give ${ours.colony} a log of its own, with --data or on Kafka with --prefix. ` +
      `If it is the same colony under a new name, give it formerly: ["${theirs.colony ?? "its old name"}"].`,
  );
}

/** The catalog in force, or else those that the council has yet to read. */
function catalogsOf(view: View): Payload[] {
  const current = view.catalog.get("current");
  return current
    ? [current]
    : view.unread.values().flatMap((command) => ("catalog" in command && command.catalog) || []);
}

const parsed = (catalog: Payload) => unpack(catalog) as unknown as Catalog;

/** For a log that does not name its colony. Workers and actions come and go, but not all at once. */
function sharesParts(theirs: Catalog, ours: Catalog): boolean {
  return (["workers", "actions"] as const).every((kind) => {
    const names = Object.keys(theirs[kind]);
    return names.length === 0 || names.some((name) => Object.hasOwn(ours.release?.[kind] ?? ours[kind], name));
  });
}
