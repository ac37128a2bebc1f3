// What `pawl dev` runs: every service and the gateway, in one process.
import { resolve } from "node:path";
import { Tokens } from "../../services/gateway/auth/tokens.ts";
import type { Colony } from "../define/colony.ts";
import { dataFolderOf } from "./connect.ts";
import { type GatewayOptions, startGateway } from "./gateway/host.ts";
import { type OpenOptions, openSession, runtimeOf } from "./runtime.ts";

export type DevelopmentOptions = OpenOptions & Partial<GatewayOptions>;

export async function startDevelopment<Input, Output>(colony: Colony<Input, Output>, options: DevelopmentOptions) {
  const { tokens = new Tokens(resolve(dataFolderOf(options), "tokens")) } = options;
  const session = await openSession(colony, options);
  const { url, fetch } = await startGateway(session, colony, { ...options, tokens });
  return {
    url,
    fetch,
    session,
    runtime: runtimeOf(colony, () => session),
    /** A token that ends with this process. */
    token: (name: string, roles: string[]) => tokens.lend({ name, roles }),
    close: () => session.lifetime.close(),
  };
}
