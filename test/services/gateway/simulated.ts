// The gateway called with no socket, on a log in memory and a clock that moves only when a test says so.
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import type { Colony } from "../../../sdk/define/colony.ts";
import { startGateway } from "../../../sdk/runtime/gateway/host.ts";
import { runtimeOf } from "../../../sdk/runtime/runtime.ts";
import { kill, SimulatedWorld } from "../../../sdk/testing/world.ts";
import { Tokens } from "../../../services/gateway/auth/tokens.ts";
import { folder, requester } from "./world.ts";

/** The test fails unless it ends in a clean audit. */
export async function simulateGateway(colony: Colony, { partitions = 1, services = undefined } = {}) {
  const world = new SimulatedWorld({ partitions });
  const session = await world.boot(colony, { services });
  const tokens = new Tokens(join(folder(), "tokens"));
  const gateway = await startGateway(session, colony, { port: 0, tokens });
  onTestFinished(async () => {
    await world.clock.settle();
    const report = await world.audit();
    await kill(session);
    expect(report).toMatchObject({ ok: true });
  });
  const fetch = (url: string, init: RequestInit) => gateway.fetch(new Request(url, init));
  const as = (name: string, ...roles: string[]) => requester(gateway.url, tokens.lend({ name, roles }), fetch);
  const runtime = runtimeOf(colony, () => session);
  return { as, app: as("app", "starter"), tokens, fetch, url: gateway.url, clock: world.clock, runtime, session };
}
