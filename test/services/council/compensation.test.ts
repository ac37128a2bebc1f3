import { expect, test } from "vitest";
import { desk, latch, never, requestFor, target } from "../../scenarios/desk.ts";
import { openRig } from "../../support/rig.ts";

/** A mission books 1, sends a notice that cannot be undone, books 2 and 3, and then does `finish`. */
function trip(gate, finish: () => unknown) {
  const undone = [];
  const compensate = ({ cents }, { receipt }) => void undone.push({ cents, receipt });
  const [bookings, notices] = [target("book", { reversibility: "compensable", compensate }), target("notify")];
  async function run({ account }, { propose }) {
    await propose(bookings.action, { account, cents: 1 });
    await propose(notices.action, { account, cents: 0 });
    for (const cents of [2, 3]) await propose(bookings.action, { account, cents });
    return finish();
  }
  const policy = { actions: { book: gate, notify: {} } };
  const colony = desk([bookings.action, notices.action], policy, { clerk: { run, attempts: 1 } });
  return { bookings, colony, undone, order: () => undone.map(({ cents }) => cents) };
}

const TRIP = { account: "A", cents: 0 };
const fail = () => Promise.reject(new Error("no hotel"));

test("a failed mission's compensable effects are undone in reverse, each with its receipt", async () => {
  const { colony, undone } = trip({}, fail);
  const runtime = await openRig(colony);
  const { status, effects } = await (await runtime.start(TRIP)).result();
  expect(status).toBe("failed");
  expect(undone).toEqual([3, 2, 1].map((cents) => ({ cents, receipt: { number: cents } })));
  expect(effects.filter(({ undo }) => undo)).toHaveLength(3);
});

test("a mission that succeeds undoes nothing", async () => {
  const { colony, undone } = trip({}, () => "booked");
  expect(await (await (await openRig(colony)).start(TRIP)).result()).toMatchObject({ status: "done" });
  expect(undone).toEqual([]);
});

test("a cancellation waits for the effect in flight, and undoes that first", async () => {
  const { bookings, colony, order } = trip({}, never);
  const answer = latch();
  bookings.after = ({ cents }) => (cents === 2 ? answer.opened : undefined);
  const runtime = await openRig(colony);
  const mission = await runtime.start(TRIP);
  await runtime.cancel(mission.id);
  expect(order()).toEqual([]);
  answer.open();
  expect((await mission.result()).status).toBe("cancelled");
  expect(order()).toEqual([2, 1]);
});

test("an undo passes a gate: it can wait for a person across a crash, or be refused while the rest go on", async () => {
  const undo = { approval: { when: "input.cents == 3" }, require: [{ name: "kept", check: "input.cents != 2" }] };
  const { colony, order } = trip({ undo }, fail);
  const runtime = await openRig(colony);
  const mission = await runtime.start(TRIP);
  await runtime.restart({ crash: true });
  expect(await runtime.approvals()).toMatchObject([{ kind: "undo" }]);
  expect(order()).toEqual([]);
  await runtime.approve(await requestFor(runtime, 3));
  expect((await mission.result()).refusals).toMatchObject([{ undo: true, input: { cents: 2 }, code: "rule_failed" }]);
  expect(order()).toEqual([3, 1]);
});

test("an undo in doubt is not sent again, and the earlier ones wait for it", async () => {
  const { bookings, colony, order } = trip({}, never);
  const runtime = await openRig(colony);
  const mission = await runtime.start(TRIP);
  runtime.crash("after-send", bookings.action);
  await runtime.cancel(mission.id);
  const { waiting } = await mission.result({ until: "waiting" });
  expect([waiting[0].on, order()]).toEqual(["unknown", [3]]);
  await runtime.resolve(waiting[0].id, { status: "applied", note: "The airline confirms it." });
  await mission.result();
  expect(order()).toEqual([3, 2, 1]);
});
