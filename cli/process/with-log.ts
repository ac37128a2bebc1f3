// For a command that hosts no service: opens the log, does its work, and closes it.
import { dirname } from "node:path";
import type { Host } from "../../infra/shell/host.ts";
import type { Lifetime } from "../../sdk/runtime/lifetime.ts";
import type { Session } from "../../sdk/runtime/session.ts";
import { type CommonFlags, logOptions } from "../flags/common.ts";

/** Longer than a council takes to replace one that died. */
const PATIENCE_MS = 15_000;

/** Gives `work` the ledger's view of a log that exists, and a client to send commands with. */
export async function visiting<T>(flags: CommonFlags, work: (session: Session) => Promise<T>): Promise<T> {
  const { connect } = await import("../../sdk/runtime/connect.ts");
  const { openClientSession } = await import("../../sdk/runtime/session.ts");
  const { hasOwner } = await import("../../infra/log/embedded/owner.ts");
  const session = await openClientSession(await connect(logOptions(flags), "guest"));
  try {
    const attended = flags.brokers || hasOwner(dirname(session.host.hub.log.location));
    session.client.replyTimeoutMs = attended ? PATIENCE_MS : 0;
    return await work(session);
  } finally {
    await session.lifetime.close();
  }
}

/** Reads no journal and builds no view, so it works on a log that has halted. An owner creates a log if there is none. */
export async function withHost<T>(
  flags: CommonFlags,
  mode: "owner" | "guest",
  work: (host: Host, lifetime: Lifetime) => Promise<T>,
): Promise<T> {
  const { connect } = await import("../../sdk/runtime/connect.ts");
  const { Lifetime } = await import("../../sdk/runtime/lifetime.ts");
  const host = await connect(logOptions(flags), mode);
  const lifetime = new Lifetime(host);
  try {
    return await work(host, lifetime);
  } finally {
    await lifetime.close();
  }
}
