// What the commands that host services share: their flags, and their start under the colony's policy.

import { type Command, InvalidArgumentError, Option } from "commander";
import type { Colony } from "../../sdk/define/colony.ts";
import type { PolicyDocuments } from "../../sdk/define/documents.ts";
import type { Client } from "../../sdk/runtime/client/client.ts";
import { type CommonFlags, list, wholeNumber, withVariable } from "./common.ts";

export interface HostFlags extends CommonFlags {
  concurrency?: number;
  leaseMs?: number;
}

export function withHostFlags(command: Command): Command {
  const concurrency = new Option("--concurrency <n>", "attempts at once, in each partition (default: 64)");
  const lease = new Option("--lease-ms <n>", "how soon a dead worker's attempts go to another (default: 10000)");
  return command
    .addOption(withVariable(concurrency).argParser(wholeNumber))
    .addOption(withVariable(lease).argParser(wholeNumber));
}

export function withWorkerPartitions(command: Command): Command {
  const help = "the partitions whose tasks these workers take, such as 0-7,12 (default: all)";
  return command.addOption(withVariable(new Option("--worker-partitions <list>", help)).argParser(partitionList));
}

function partitionList(text: string): number[] {
  return list(text).flatMap((item) => {
    const [, first, last = first] = /^(\d{1,3})(?:-(\d{1,3}))?$/.exec(item) ?? [];
    const length = Number(last) - Number(first) + 1;
    if (!(length > 0)) throw new InvalidArgumentError("Give partition numbers or ranges, such as 0-7,12.");
    return Array.from({ length }, (_, index) => Number(first) + index);
  });
}

/** Call before the council starts, so that no proposal left from the last run meets the old policy. */
export async function recordPolicy(client: Client, policy: PolicyDocuments, colony?: Colony): Promise<void> {
  const { publishRelease, publishSourcePlans } = await import("../../sdk/runtime/client/publishing.ts");
  client.replyTimeoutMs = 0;
  await publishRelease(client, policy);
  if (colony) await publishSourcePlans(client, colony);
  client.replyTimeoutMs = undefined;
}
