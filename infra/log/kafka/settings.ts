// The topic settings that keep every acknowledged record for good.
import { MAX_RECORD_BYTES } from "../port.ts";

/** Room for the frame, the header's name and the batch around the largest record. */
const SMALLEST_MESSAGE_LIMIT_BYTES = MAX_RECORD_BYTES + 1_000;

export type Settings = Record<string, string>;

/** With any other value, the log is certain to lose records, so no operator can vouch for one. */
export const RETAINING: Settings = { "cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1" };

/** Managed clusters fix some of these, and refuse a new topic that names one. */
const OFTEN_FIXED = ["unclean.leader.election.enable", "compression.type", "flush.messages"];

export function settingsFor(replicas: number): Settings {
  return {
    ...RETAINING,
    "unclean.leader.election.enable": "false",
    "min.insync.replicas": String(Math.min(2, replicas)),
    // With no second copy, only the disk stands between an acknowledgement and a power cut.
    ...(replicas === 1 && { "flush.messages": "1" }),
    "max.message.bytes": "1048588",
    "compression.type": "producer",
    // A broker refuses a producer's timestamp that is too far from its own clock.
    "message.timestamp.type": "LogAppendTime",
  };
}

/** What is left to ask of a cluster that has refused `settings`. */
export function portableSettings(settings: Settings, accepted: readonly string[]): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => ![...OFTEN_FIXED, ...accepted].includes(name)));
}

/** One phrase for each setting of an existing topic under which records could be lost. */
export function unsafeSettings(settings: Settings, replicas: number, accepted: readonly string[] = []): string[] {
  const wanted = isRedpanda(settings) ? wantedOfRedpanda(settings, replicas) : wantedOfKafka(settings, replicas);
  if (!(Number(settings["max.message.bytes"]) >= SMALLEST_MESSAGE_LIMIT_BYTES)) {
    wanted["max.message.bytes"] = `at least ${SMALLEST_MESSAGE_LIMIT_BYTES}`;
  }
  for (const name of accepted) delete wanted[name];
  for (const [name, value] of Object.entries(RETAINING)) if (settings[name] !== value) wanted[name] = value;
  return Object.entries(wanted).map(
    ([name, value]) => `${name} is ${settings[name] ?? "not set"} and must be ${value}`,
  );
}

function wantedOfKafka(settings: Settings, replicas: number): Settings {
  const wanted: Settings = {};
  // A managed cluster may not show this setting. Kafka's default is false.
  if (settings["unclean.leader.election.enable"] === "true") wanted["unclean.leader.election.enable"] = "false";
  if (replicas === 1 && settings["flush.messages"] !== "1") wanted["flush.messages"] = "1 with a single replica";
  if (replicas > 1 && !(Number(settings["min.insync.replicas"]) >= 2)) wanted["min.insync.replicas"] = "at least 2";
  return wanted;
}

/** Redpanda acknowledges what a majority of replicas holds, and syncs it first unless it caches writes. */
function wantedOfRedpanda(settings: Settings, replicas: number): Settings {
  return replicas === 1 && settings["write.caching"] === "true"
    ? { "write.caching": "false with a single replica" }
    : {};
}

const isRedpanda = (settings: Settings) => Object.keys(settings).some((name) => name.startsWith("redpanda."));
