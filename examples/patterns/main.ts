import type { Colony } from "pawl";
import { openTest } from "pawl/testing";
import { deliveries } from "./plan-and-execute.ts";
import { accounts } from "./supervise.ts";
import { helpdesk } from "./swarm.ts";

async function show<Input>(title: string, colony: Colony<Input>, input: NoInfer<Input>): Promise<void> {
  const runtime = await openTest(colony);
  const mission = await runtime.start(input);
  const { status, output, reason } = await mission.result();
  const { attempts } = await runtime.records(mission.id);
  await runtime.close();
  const tried = attempts.map(({ worker, status }) => (status === "done" ? worker : `${worker} (${status})`));
  console.log(`${title}\n  ${tried.join(", ")}\n  ${status}: ${reason ?? JSON.stringify(output)}\n`);
}

const routes = [
  ["depot", "bridge", "market"],
  ["depot", "tunnel", "market"],
];
await show("Plan and execute", deliveries, { routes, closed: ["bridge"] });
await show("Supervisor and workers", accounts, ["Total: 40", "Please pay 25 euros by Friday", "Thank you"]);
await show("Swarm", helpdesk, "I was charged twice for a broken kettle.");
await show("A swarm that goes in circles", helpdesk, "I dispute being charged for a broken kettle.");
