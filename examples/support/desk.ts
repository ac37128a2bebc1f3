// One process of the desk. It carries the conversation on from wherever the log says that it is.
import { open } from "pawl";
import { customerSays, supportDesk } from "./colony.ts";
import { model } from "./model.ts";
import { SCRIPT } from "./script.ts";

const [data, atApproval] = process.argv.slice(2);
const runtime = await open(supportDesk(model), { data });
const mission = await runtime.start({ customerId: "C-1" }, { id: "chat-1" });

let result = await mission.result({ until: "waiting" });
while (result.status === "waiting") {
  const [approval] = await runtime.approvals();
  if (approval && atApproval === "die") {
    console.log("  council: the refund waits for a person");
    process.kill(process.pid, "SIGKILL");
  } else if (approval) {
    console.log("  supervisor: approves");
    await runtime.approve(approval.id, { by: "supervisor" });
  } else {
    const turn = result.effects.filter(({ action }) => action === "reply").length;
    const text = SCRIPT[turn]?.customer;
    if (text === undefined) break;
    console.log(`customer: ${JSON.stringify(text)}`);
    await runtime.send(mission.id, customerSays, text, { id: `turn-${turn}` });
  }
  result = await mission.result({ until: "waiting" });
}

const { budget } = await runtime.records(mission.id);
await runtime.close();
console.log(
  `\nThe conversation is ${result.status}, after ${budget.used.tokens} tokens. ${result.reason ?? ""}`.trimEnd(),
);
for (const { code, reason } of result.refusals) console.log(`Refused on the way, ${code}: ${reason}`);
if (result.status === "failed") process.exitCode = 1;
