// The flags that every command takes, each also as a PAWL_* variable.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { LogOptions } from "../sdk/connect.ts";

export interface CommonFlags {
  data?: string;
  keys?: string;
  brokers?: string;
  registry?: string;
  prefix?: string;
  partitions?: number;
  json?: boolean;
}

/** Adds a command with the common flags. */
export function command(parent: Command, nameAndArguments: string, description: string): Command {
  return parent
    .command(nameAndArguments)
    .description(description)
    .addOption(
      new Option("--data <dir>", "the folder of the embedded log, keys and caches (default: .pawl)").env("PAWL_DATA"),
    )
    .addOption(new Option("--keys <dir>", "the folder of private keys (default: keys, in --data)").env("PAWL_KEYS"))
    .addOption(new Option("--brokers <list>", "Kafka's brokers, as host:port,host:port").env("PAWL_BROKERS"))
    .addOption(new Option("--registry <url>", "the schema registry").env("PAWL_REGISTRY"))
    .addOption(new Option("--prefix <name>", "starts the name of every topic (default: pawl)").env("PAWL_PREFIX"))
    .addOption(
      new Option("--partitions <n>", "for a new log (default: 1)").env("PAWL_PARTITIONS").argParser(wholeNumber),
    )
    .option("--json", "print JSON lines");
}

export function logOptions({ data, keys, brokers, registry, prefix, partitions }: CommonFlags): LogOptions {
  return { data, keys, brokers: brokers?.split(",").map((broker) => broker.trim()), registry, prefix, partitions };
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}
