// Two executors, and a target that is slower than a change of owner.
import { expect, test } from "vitest";
import type { Lease, Log } from "../../../infra/log/port.ts";
import { LANDS_WITHIN_MS, openBank } from "../../infra/shell/bank.ts";

async function twoExecutors() {
  const { world, target, boot } = openBank("lookup", { mode: "shared" });
  target.takesMs = 3_000;
  let lease: Lease | undefined;
  let frozen: Promise<void> | undefined;
  let wake = () => {};

  /** The first executor is not told when its lease ends. Frozen, it neither reads nor writes. */
  function through(log: Log): Log {
    const [join, append, wait] = [log.lease.bind(log), log.append.bind(log), log.wait.bind(log)];
    log.lease = async (role, onChange) => {
      lease = await join(role, onChange);
      return lease;
    };
    log.append = async (...parameters) => {
      await frozen;
      return append(...parameters);
    };
    // On waking, it writes before it reads.
    log.wait = (...parameters) => wait(...parameters).finally(() => frozen?.then(() => new Promise(setImmediate)));
    return log;
  }

  await boot({ services: ["executor"], through });
  await boot({ services: ["executor"] });
  const runtime = await boot({ services: ["orchestrator", "worker", "council", "ledger"] });
  const mission = await runtime.start({}, { id: "a" });
  await world.clock.advance(1_000);
  expect(target).toMatchObject({ requests: 1, paid: [] });
  return {
    ...{ world, target, mission },
    timeOut: () => lease?.release(),
    freeze() {
      frozen = new Promise((resolve) => {
        wake = resolve;
      });
    },
    wake: () => wake(),
  };
}

test("case 2: ownership times out after 1 s while the target takes 3 s, and there is one effect", async () => {
  const { world, target, mission, timeOut } = await twoExecutors();
  await timeOut();
  await world.clock.advance(2 * LANDS_WITHIN_MS);
  expect(await mission.result()).toMatchObject({ effects: [{ status: "applied", receipt: "from a lookup" }] });
  expect(target).toMatchObject({ requests: 1, paid: ["a"] });
  expect(await world.audit()).toMatchObject({ ok: true });
});

test("case 2: an owner frozen mid-request wakes after an 'absent', and cannot overwrite the outcome", async () => {
  const { world, target, mission, timeOut, freeze, wake } = await twoExecutors();
  freeze();
  await timeOut();
  await world.clock.advance(500);
  expect(target).toMatchObject({ lookups: 1, requests: 1, paid: [] });

  await world.clock.advance(2 * LANDS_WITHIN_MS);
  const effects = world.storage.records("effects", 0);
  const before = effects.length;
  wake();
  await world.clock.advance(2 * LANDS_WITHIN_MS);

  expect(effects.slice(before).some(({ body }) => body.includes("from the call"))).toBe(true);
  expect(await mission.result()).toMatchObject({ effects: [{ status: "applied", receipt: "from a lookup" }] });
  expect(target).toMatchObject({ requests: 1, paid: ["a"] });
  expect(await world.audit()).toMatchObject({ ok: true });
});
