// For a command that hosts no service: opens an existing log, does its work, and closes it.
import { dirname } from "node:path";
import type { Session } from "../sdk/session.ts";
import { type CommonFlags, logOptions } from "./options.ts";

/** Longer than a council takes to replace one that died. */
const PATIENCE_MS = 15_000;

export async function visiting<T>(flags: CommonFlags, work: (session: Session) => Promise<T>): Promise<T> {
  const { connect } = await import("../sdk/connect.ts");
  const { visit } = await import("../sdk/session.ts");
  const { hasOwner } = await import("../infra/log/embedded-owner.ts");
  const session = await visit(await connect(logOptions(flags), "guest"));
  try {
    const attended = flags.brokers || hasOwner(dirname(session.host.hub.log.location));
    session.client.patienceMs = attended ? PATIENCE_MS : 0;
    return await work(session);
  } finally {
    await session.lifetime.close();
  }
}
