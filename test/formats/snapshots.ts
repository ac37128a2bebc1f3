// Only Kafka keeps snapshots. A committed log has its own in a file, and is opened with those in their place.
import type { Colony } from "pawl";
import type { Log, SnapshotStorage } from "../../infra/log/port.ts";
import { policyDocuments } from "../../sdk/define/documents.ts";
import { attach, openEnvironment } from "../../sdk/runtime/connect.ts";
import { runtimeOf } from "../../sdk/runtime/runtime.ts";
import { SERVICES } from "../../sdk/runtime/services.ts";
import { serve } from "../../sdk/runtime/session.ts";

export interface SavedSnapshots {
  index: Record<string, number>;
  /** In base64, by offset. */
  parts: Record<number, string>;
}

export function savedSnapshots({ index, parts }: SavedSnapshots): SnapshotStorage {
  return {
    everyEvents: Number.POSITIVE_INFINITY,
    add: () => Promise.reject(new Error("the committed snapshots do not change")),
    get: async (_partition, offset) => (parts[offset] === undefined ? undefined : Buffer.from(parts[offset], "base64")),
    index: async () => index,
  };
}

export async function openWithSnapshots(colony: Colony, data: string, snapshots: SnapshotStorage) {
  const environment = await openEnvironment({ data, logLevel: "error" }, "owner");
  const log: Log = Object.assign(environment.log, { snapshots });
  const host = await attach({ ...environment, log }, 1);
  const session = await serve(host, colony, policyDocuments(colony), SERVICES, {});
  return { ...runtimeOf(colony, () => session), hub: host.hub };
}
