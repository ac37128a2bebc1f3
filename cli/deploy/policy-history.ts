// `pawl policy history`, `diff` and `rollback`. Each policy goes to every partition, so the first one tells all.

import { existsSync } from "node:fs";
import { policyChanges } from "../../policy/changes.ts";
import { isoTime } from "../../schemas/api/time.ts";
import { InputError } from "../../schemas/errors.ts";
import type { Payload } from "../../schemas/events/parts.ts";
import { unpack } from "../../schemas/events/parts.ts";
import { policyDocuments } from "../../sdk/define/documents.ts";
import type { Client } from "../../sdk/runtime/client/client.ts";
import { publishPolicy } from "../../sdk/runtime/client/publishing.ts";
import { loadColony } from "../colony-file.ts";
import type { ActingFlags } from "../flags/acting.ts";
import { act } from "../flags/acting.ts";
import type { CommonFlags } from "../flags/common.ts";
import { print, printJson, printTable } from "../output/terminal.ts";
import { visiting } from "../process/with-log.ts";

export async function showHistory(flags: CommonFlags): Promise<void> {
  await visiting(flags, async ({ client }) => {
    const history = historyOf(client);
    const rows = history.map((adoption, index) => ({
      ...adoption,
      at: isoTime(adoption.at),
      inForce: index === history.length - 1,
    }));
    if (flags.json) return rows.forEach(printJson);
    const lines = rows.map(({ version, at, by, source, inForce }) => [
      version,
      at,
      source,
      by,
      inForce ? "in force" : "",
    ]);
    printTable([["version", "since", "source", "by", ""], ...lines]);
  });
}

export async function showDiff(
  first: string | undefined,
  second: string | undefined,
  flags: CommonFlags,
): Promise<void> {
  await visiting(flags, async ({ client }) => {
    const read = async (name: string) =>
      existsSync(name) ? policyDocuments(await loadColony(name)).policy : stored(client, name);
    const [before, after] = comparedIn(client, first, second);
    const changes = policyChanges(unpack(await read(before)), unpack(await read(after)));
    if (flags.json) return changes.forEach(printJson);
    print(changes.length === 0 ? `${before} and ${after} are the same.` : `From ${before} to ${after}:`);
    for (const { path, from, to } of changes) {
      if (from !== undefined) print(`- ${path}: ${JSON.stringify(from)}`);
      if (to !== undefined) print(`+ ${path}: ${JSON.stringify(to)}`);
    }
  });
}

export async function rollBack(version: string | undefined, flags: ActingFlags): Promise<void> {
  await act(flags, `roll the policy back to ${version ?? "the version before"}`, (client, { by = null }) => {
    const policy = stored(client, version ?? previous(client));
    return publishPolicy(client, { policy, catalog: null, source: "operator", replacesOperators: true, author: by });
  });
}

/** Two names are compared with each other, and one with the policy in force. With none, it is the last change. */
function comparedIn(client: Client, first: string | undefined, second: string | undefined): [string, string] {
  if (first !== undefined && second !== undefined) return [first, second];
  const inForce = historyOf(client).at(-1)?.version ?? "";
  return first === undefined ? [previous(client), inForce] : [inForce, first];
}

/** The oldest first. */
function historyOf({ views: [view] }: Client) {
  const length = view?.policy.get("current")?.number;
  if (!view || !length) throw new InputError("No policy has been in force in this log.");
  return Array.from({ length }, (_, index) => view.adoptions.must(String(index + 1)));
}

function previous(client: Client): string {
  const history = historyOf(client);
  const before = history.findLast(({ version }) => version !== history.at(-1)?.version);
  if (!before) throw new InputError("Only one policy has been in force in this log.");
  return before.version;
}

/** `name` is a version, or enough of its start to tell it from the others. */
function stored(client: Client, name: string): Payload {
  const versions = new Set(historyOf(client).map(({ version }) => version));
  const [version, other] = [...versions].filter((each) => each.startsWith(name));
  const policy = version && !other && client.views[0]?.policies.get(version);
  if (policy) return policy;
  throw new InputError(
    `${other ? "More than one" : "No"} version of the policy starts with ${name}. See pawl policy history.`,
  );
}
