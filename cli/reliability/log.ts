// Opens a log only to stream it: unlike a session, this builds no view of the missions.
import type { Host } from "../../infra/shell/host.ts";
import { connect } from "../../sdk/connect.ts";
import { Lifetime } from "../../sdk/lifetime.ts";
import { type CommonFlags, logOptions } from "../options.ts";

export async function readingLog<T>(flags: CommonFlags, read: (host: Host) => Promise<T>): Promise<T> {
  const host = await connect(logOptions(flags), "guest");
  const lifetime = new Lifetime(host);
  try {
    return await read(host);
  } finally {
    await lifetime.close();
  }
}
