import { openTest } from "pawl/testing";
import { expect, it } from "vitest";
import { deliveries } from "../../examples/patterns/plan-and-execute.ts";
import { accounts } from "../../examples/patterns/supervise.ts";
import { helpdesk } from "../../examples/patterns/swarm.ts";

async function run(colony, input) {
  const runtime = await openTest(colony);
  const result = await (await runtime.start(input)).result();
  await runtime.close();
  return result;
}

it("a route is planned again from where it went stale, and one that is too long is never driven", async () => {
  const routes = [
    ["depot", "bridge", "market"],
    ["depot", "tunnel", "market"],
  ];
  expect((await run(deliveries, { routes, closed: ["bridge"] })).output).toMatchObject({
    outputs: ["tunnel", "market"],
    previous: { outputs: ["depot"], failure: expect.stringContaining("the bridge is closed") },
  });
  expect((await run(deliveries, { routes: [[..."abcdef"]], closed: [] })).reason).toContain("short");
});

it("the supervisor adds up what the cheap reader and its fallback read, and counts what neither could", async () => {
  expect((await run(accounts, ["Total: 40", "25 euros", "Thank you"])).output).toEqual({ euros: 65, unread: 1 });
});

it("the swarm hands a ticket on, and stops one that goes in circles", async () => {
  expect((await run(helpdesk, "charged, broken")).output).toEqual(["triage", "billing", "repairs"]);
  expect((await run(helpdesk, "charged, broken, dispute")).reason).toContain("budget_exhausted");
});
