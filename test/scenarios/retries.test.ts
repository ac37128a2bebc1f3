// A retry or a redelivery repeats nothing.
import { worker } from "pawl";
import { expect, test } from "vitest";
import { encode } from "../../infra/stream/codec.ts";
import { openSeal, seal } from "../../infra/stream/seal.ts";
import { kill } from "../../sdk/testing/world.ts";
import { openRig } from "../support/rig.ts";
import { desk, never, outcomeOf, Payment, payDesk, requestFor, target } from "./desk.ts";
import { altered, eventsIn, keyOf, without } from "./wiring.ts";

test("case 3: a replaced child sends one notice, asks a person once and pays once", async () => {
  const [notices, bank] = [target("notify"), target("pay")];
  const may = [notices.action, bank.action];
  const attempts = [];
  const child = worker({
    name: "child",
    input: Payment,
    may,
    async run(input, { propose, attempt }) {
      attempts.push(attempt);
      await propose(notices.action, input);
      if (attempt > 1) return propose(bank.action, input);
      await propose(bank.action, input, { wait: false });
      return never();
    },
  });
  const clerk = { delegates: [child], run: (input, { delegate }) => delegate("payment", child, input) };
  const runtime = await openRig(desk(may, { actions: { notify: {}, pay: { approval: {} } } }, { clerk }));
  const mission = await runtime.start({ account: "A", cents: 900 });
  await runtime.restart({ crash: true });
  expect(attempts).toEqual([1, 2]);
  await runtime.approve(await requestFor(runtime, 900), { by: "finance" });
  expect((await mission.result()).output).toMatchObject({ status: "done", output: { status: "applied" } });
  expect([notices.received.length, bank.received.length]).toEqual([1, 1]);
  expect(eventsIn(runtime, "verdicts", "ConsentRequested")).toHaveLength(1);
});

test("case 4: two identical labels, each delivered twice, are exactly two, also across a restart", async () => {
  const printer = target("label");
  async function run(input, { propose, attempt }) {
    const labels = [await propose(printer.action, input), await propose(printer.action, input)];
    return attempt === 1 ? never() : labels.map(({ receipt }) => receipt.number);
  }
  const twice = altered((log) => ({
    async append(topic, partition, record) {
      if (topic === "proposals") await log.append(topic, partition, record);
      return log.append(topic, partition, record);
    },
  }));
  const colony = desk(printer.action, { actions: { label: {} } }, { clerk: { run } });
  const runtime = await openRig(colony, { mode: "shared", through: twice });
  const mission = await runtime.start({ account: "A", cents: 1 });
  expect(eventsIn(runtime, "proposals", "Proposed")).toHaveLength(4);
  expect(printer.received).toHaveLength(2);

  const delivered = [...runtime.world.storage.records("proposals", 0)];
  await runtime.restart({ crash: true });
  for (const record of delivered) await runtime.rig.session.host.hub.log.append("proposals", 0, record);
  expect((await mission.result()).output).toEqual([1, 2]);
  expect(new Set(printer.applied.map(({ key }) => key)).size).toBe(2);
  expect(printer.received).toHaveLength(2);
});

test.each([
  { landed: false, how: "fails" },
  { landed: true, how: "lands unacknowledged" },
])("case 19: good, malformed, good, with the council stopped while its write $how", async ({ landed }) => {
  const { bank, colony } = payDesk({});
  let [failing, tries] = [false, 0];
  const flaky = altered((log) => ({
    async append(topic, partition, record) {
      const approves = failing && record.body.includes('"cents":2');
      const offset = approves && !landed ? -1 : await log.append(topic, partition, record);
      if (!approves) return offset;
      tries++;
      throw new Error("the broker did not answer");
    },
  }));
  const runtime = await openRig(colony, without("council"));
  const council = await runtime.world.boot(colony, { services: ["council"], through: flaky });
  await outcomeOf(runtime, 1);

  const { host } = runtime.rig.session;
  const address = host.hub.address("proposals", 0);
  const fields = openSeal(address, runtime.world.storage.records("proposals", 0).at(-1));
  const body = encode("proposals", { entries: [] }).fill(0xff);
  const malformed = seal(address, fields, body, (await keyOf(host, "worker", "worker")).signer);
  const offset = await host.hub.log.append("proposals", 0, malformed);

  failing = true;
  const last = await runtime.start({ account: "A", cents: 2 });
  await runtime.advance("1s");
  expect(tries).toBeGreaterThan(1);
  await kill(council);
  await runtime.world.boot(colony, { services: ["council"] });
  expect((await last.result()).output).toMatchObject({ status: "applied" });
  expect(bank.received.map(({ cents }) => cents)).toEqual([1, 2]);
  const kept = { topic: "proposals", offset, reason: expect.stringContaining("malformed") };
  expect((await runtime.status()).setAside).toMatchObject([kept]);
  expect(runtime.world.storage.records("proposals", 0)[offset].body).toEqual(body);
});

test.each([
  { again: 40, expected: { status: "applied", receipt: { number: 1 } } },
  { again: 41, expected: { code: "differs_from_earlier", reason: expect.stringContaining('"cents":40') } },
])("case 20: an attempt pays 40 and dies, and the next writes a note and proposes $again", async (given) => {
  const [bank, notes] = [target("pay"), target("note")];
  async function run(input, { propose, attempt }) {
    if (attempt === 1) await propose(bank.action, input).then(never);
    await propose(notes.action, input);
    return propose(bank.action, { ...input, cents: given.again });
  }
  const policy = { actions: { pay: {}, note: {} } };
  const runtime = await openRig(desk([bank.action, notes.action], policy, { clerk: { run } }));
  const mission = await runtime.start({ account: "A", cents: 40 });
  await runtime.restart({ crash: true });
  expect((await mission.result()).output).toMatchObject(given.expected);
  expect([bank.amounts(), notes.amounts()]).toEqual([[40], [40]]);
});

test("case 20: a proposal that a rule refused holds no place, so the retry's correction goes through", async () => {
  async function run(input, { propose, lastFailure }) {
    const outcome = await propose(bank.action, lastFailure?.includes("At most 50") ? { ...input, cents: 50 } : input);
    if (outcome.status !== "applied") throw new Error(outcome.reason);
    return outcome.status;
  }
  const gate = { require: [{ name: "small", check: "input.cents <= 50", message: "At most 50." }] };
  const { bank, colony } = payDesk(gate, { clerk: { run } });
  expect(await outcomeOf(await openRig(colony), 90)).toBe("applied");
  expect(bank.amounts()).toEqual([50]);
});

test("an attempt that follows a wait is told the same refusals, and so takes the same way", async () => {
  const [bank, vouchers] = [target("pay"), target("voucher")];
  async function run(input, { propose }) {
    const paid = await propose(bank.action, input);
    return paid.status === "applied" ? paid : propose(vouchers.action, input);
  }
  const hours = { zone: "UTC", from: "13:00", to: "17:00" };
  const policy = { actions: { pay: { hours }, voucher: { approval: {} } } };
  const runtime = await openRig(desk([bank.action, vouchers.action], policy, { clerk: { run } }));
  const mission = await runtime.start({ account: "A", cents: 40 });
  await runtime.advance("2h");
  await runtime.approve(await requestFor(runtime, 40));
  await mission.result();
  expect([bank.amounts(), vouchers.amounts()]).toEqual([[], [40]]);
});

test("proposals that share a key are one effect, and the key cannot be used for other input", async () => {
  const run = (input, { propose }) =>
    Promise.all([5, 5, 6].map((cents) => propose(bank.action, { ...input, cents }, { key: "deposit" })));
  const { bank, colony } = payDesk({}, { clerk: { run } });
  const applied = { status: "applied", receipt: { number: 1 } };
  expect(await outcomeOf(await openRig(colony), 0)).toMatchObject([applied, applied, { code: "differs_from_earlier" }]);
  expect(bank.amounts()).toEqual([5]);
});
