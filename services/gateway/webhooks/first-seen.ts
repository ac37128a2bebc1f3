// Remembers when each receiver was added, so that it is sent every event since then and none from before.
// The time cannot live in a cache: a gateway that had lost it would skip the events that were not yet delivered.
import { randomUUID } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { privateFolder } from "../../../infra/files/private-files.ts";
import type { Hub } from "../../../infra/stream/hub.ts";
import { InputError, messageOf } from "../../../schemas/errors.ts";
import { digest } from "../../../schemas/values/digest.ts";

/** `folder` is one that all copies of the gateway share. A receiver that is not yet known there is added now. */
export function firstSeen(folder: string, { logId, clock }: Hub, url: URL): number {
  const path = join(folder, `webhook-${digest(logId + url.href, 16)}.since`);
  try {
    if (!existsSync(path)) {
      privateFolder(folder, ["webhook-*.since"]);
      writeOnce(path, `${new Date(clock.now()).toISOString()}\n`);
    }
    const time = Date.parse(readFileSync(path, "utf8").trim());
    if (Number.isNaN(time)) throw new Error("it does not hold a time");
    return time;
  } catch (error) {
    throw new InputError(
      `${path} must keep the time at which the webhook for ${url.origin} was added, but: ${messageOf(error)}. ` +
        "Repair that, or give the time as --webhook-since.",
    );
  }
}

/** The file appears whole, and of two gateways that start together the first wins. */
function writeOnce(path: string, text: string): void {
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
}
