// An event is taken only after its causes.
import { expect, test } from "vitest";
import { startCouncil } from "../../../services/council/service.ts";
import { latch, never, payDesk } from "../../scenarios/desk.ts";
import { altered, eventsIn, without } from "../../scenarios/wiring.ts";
import { openRig } from "../../support/rig.ts";

test("a council that is still catching up waits for a grant that is not on disk yet", async () => {
  const [reading, writing] = [latch(), latch()];
  const slow = { reading: false, writing: false };
  const through = altered((log) => ({
    async read(topic, ...rest) {
      if (slow.reading && topic === "missions") await reading.opened;
      return log.read(topic, ...rest);
    },
    async append(...record) {
      // The council has claimed its journal, and is about to read its inputs.
      if (record[0] === "verdicts") slow.reading = true;
      if (slow.writing) await writing.opened;
      return log.append(...record);
    },
  }));
  const run = (input, { propose }) => (input.cents > 0 ? propose(bank.action, input) : never());
  const { bank, colony } = payDesk({}, { clerk: { run } });
  const runtime = await openRig(colony, { through, services: without("council").services });
  // This publishes the plan, so that the next start needs no write to end.
  await runtime.start({ account: "A", cents: 0 });

  const { host, lifetime } = runtime.rig.session;
  lifetime.add(await startCouncil(host));
  await runtime.advance(0);
  slow.writing = true;
  const started = runtime.start({ account: "A", cents: 2 });
  await runtime.advance(1_000);
  reading.open();
  await runtime.advance(1_000);
  writing.open();
  await (await started).result();
  expect(eventsIn(runtime, "verdicts", "InputRefused")).toEqual([]);
  expect(bank.amounts()).toEqual([2]);
});
