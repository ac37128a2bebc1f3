// The topic settings that keep every acknowledged record for good.
import { MAX_RECORD_BYTES } from "../port.ts";

/** Room for the frame, the header's name and the batch around the largest record. */
const SMALLEST_MESSAGE_LIMIT_BYTES = MAX_RECORD_BYTES + 1_000;

export type Settings = Record<string, string>;

const REQUIRED: Settings = {
  "cleanup.policy": "delete",
  "retention.ms": "-1",
  "retention.bytes": "-1",
  "unclean.leader.election.enable": "false",
};

export function settingsFor(replicas: number): Settings {
  return {
    ...REQUIRED,
    "min.insync.replicas": String(Math.min(2, replicas)),
    // With no second copy, only the disk stands between an acknowledgement and a power cut.
    ...(replicas === 1 && { "flush.messages": "1" }),
    "max.message.bytes": "1048588",
    // kafkajs decodes only gzip. Unpacked by the broker, a stranger's zstd batch cannot stop the readers.
    "compression.type": "uncompressed",
    // A broker refuses a producer's timestamp that is too far from its own clock.
    "message.timestamp.type": "LogAppendTime",
  };
}

/** One phrase for each setting of an existing topic under which records could be lost. */
export function unsafeSettings(settings: Settings, replicas: number): string[] {
  const wanted: Settings = {};
  for (const [name, value] of Object.entries(REQUIRED)) {
    if (settings[name] !== value) wanted[name] = value;
  }
  if (replicas === 1 && settings["flush.messages"] !== "1") wanted["flush.messages"] = "1 with a single replica";
  if (replicas > 1 && !(Number(settings["min.insync.replicas"]) >= 2)) wanted["min.insync.replicas"] = "at least 2";
  if (!(Number(settings["max.message.bytes"]) >= SMALLEST_MESSAGE_LIMIT_BYTES)) {
    wanted["max.message.bytes"] = `at least ${SMALLEST_MESSAGE_LIMIT_BYTES}`;
  }
  return Object.entries(wanted).map(([name, value]) => `${name} is ${settings[name]} and must be ${value}`);
}
