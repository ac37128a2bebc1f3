// For a command that hosts no service: opens an existing log, does its work, and closes it.
import { connect } from "../sdk/connect.ts";
import { type Session, visit } from "../sdk/session.ts";
import { type CommonFlags, logOptions } from "./options.ts";

export async function visiting<T>(flags: CommonFlags, work: (session: Session) => Promise<T>): Promise<T> {
  const session = await visit(await connect(logOptions(flags), "guest"));
  try {
    return await work(session);
  } finally {
    await session.lifetime.close();
  }
}
