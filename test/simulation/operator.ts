// The people: they start missions, send messages, answer requests, pause, cancel, release, publish, end halts, and say what became of unknown effects.
// They keep no notes, so after a crash they do it all again.
import { sleep } from "../../infra/time/clock.ts";
import { InputError } from "../../schemas/errors.ts";
import { policyDocuments } from "../../sdk/define/documents.ts";
import type { MissionResult } from "../../sdk/index.ts";
import { publishRelease } from "../../sdk/runtime/client/publishing.ts";
import { runtimeOf } from "../../sdk/runtime/runtime.ts";
import type { Session } from "../../sdk/runtime/session.ts";
import { BARRED_CENTS, RELEASES, SECOND_UNIT, said } from "./colony.ts";
import { LONGEST_OUTAGE_MS } from "./faults.ts";
import { LAST_ORDER, type Order } from "./workload.ts";
import type { World } from "./world.ts";

const POLICIES = RELEASES.map((release) => policyDocuments(release));
const ASKER = { name: "ann", roles: ["finance"] };
const LOOKS_EVERY_MS = 4_000;
/** By then, whatever was sent has landed. */
const SURE_AFTER_MS = 30_000;

/** Resolves once every mission has ended, the last of them begun after faults have stopped. */
export async function operate(
  world: World,
  session: Session,
  orders: Order[],
  release: number,
): Promise<MissionResult[]> {
  const { client, host } = session;
  const { clock } = host.hub;
  const runtime = runtimeOf(RELEASES[release], () => session);
  const { random } = world;
  await publishRelease(client, POLICIES[release]);

  async function run({
    id,
    account,
    jobs,
    messages,
    cancelled,
    retried,
    startsAtMs = 0,
  }: Order): Promise<MissionResult> {
    if (startsAtMs > world.elapsedMs) await sleep(clock, startsAtMs - world.elapsedMs);
    const mission = await runtime.start({ account, jobs, talks: messages.length > 0 }, { id, by: ASKER.name });
    const sendAll = async () => {
      for (const purpose of messages) {
        await sleep(clock, random.below(100));
        await runtime.send(id, said, { purpose, last: purpose === messages.at(-1) }, { id: purpose }).catch(tooLate);
      }
    };
    await sendAll();
    if (cancelled) await sleep(clock, random.below(150)).then(() => runtime.cancel(id).catch(tooLate));
    if (retried && (await mission.result()).status === "failed") await runtime.retry(id).then(sendAll, tooLate);
    return mission.result();
  }

  async function pauseAWhile(): Promise<void> {
    await sleep(clock, random.below(300));
    await runtime.pause();
    if (random.chance(0.5)) await runtime.resume();
  }

  const running = Promise.all(orders.map(run));
  attend(world, session, runtime, release).catch(host.hub.fail);
  const [results] = await Promise.all([running, random.chance(0.2) && pauseAWhile()]);
  world.faults.stop();
  await sleep(clock, LONGEST_OUTAGE_MS + SURE_AFTER_MS);
  return [...results, await run(LAST_ORDER)];
}

async function attend(
  world: World,
  { client, host }: Session,
  runtime: ReturnType<typeof runtimeOf>,
  release: number,
): Promise<never> {
  const unknownSince = new Map<string, number>();
  for (;;) {
    await sleep(host.hub.clock, LOOKS_EVERY_MS);
    if (client.views.some((view) => view.pauses.values().length > 0)) await runtime.resume();
    const { halts, debts, held } = await runtime.status();
    for (const { cause } of halts.length > 0 ? debts : []) await runtime.fix(cause, { note: "mended" }).catch(tooLate);
    // A job is in cents under both releases, so new code may take it as it is. Whatever else is held goes on by itself.
    if (world.machines.every((machine) => machine.release === 1)) {
      for (const { mission, reason } of held)
        if (reason.includes("would build")) await runtime.release(mission).catch(tooLate);
      // The first release's publication can reach the log after the second's, and is then a rollback.
      if (held.some(({ reason }) => reason.includes("with no migrate from 2")))
        await publishRelease(client, POLICIES[release]);
    }
    for (const [partition, view] of client.views.entries()) {
      for (const { id, key, value, parked } of [...view.proposals.scan()]) {
        if (parked?.on !== "unknown") unknownSince.delete(id);
        else if (!unknownSince.has(id)) unknownSince.set(id, world.elapsedMs);
        if (world.elapsedMs - (unknownSince.get(id) ?? Number.POSITIVE_INFINITY) > SURE_AFTER_MS) {
          const status = world.target.has(key) ? "applied" : "failed";
          await runtime.resolve(id, { status, note: "asked the target" }).catch(tooLate);
        }
        if (parked?.on !== "person") continue;
        // Sent past the client's own check, so that the council must refuse it.
        const ownApproval = { proposal: id, answer: "approve", input: null, note: "", by: ASKER } as const;
        await client
          .command(partition, { type: "AnswerRequest", ...ownApproval }, await client.operator())
          .catch(tooLate);
        const { cents } = JSON.parse(value.text);
        const rejects =
          (cents < SECOND_UNIT ? cents : cents / SECOND_UNIT) <=
          BARRED_CENTS["only the person who asked for it approved"] + 1;
        await runtime[rejects ? "reject" : "approve"](id, { by: "bob", roles: ["finance"] }).catch(tooLate);
      }
    }
  }
}

function tooLate(error: unknown): void {
  if (!(error instanceof InputError)) throw error;
}
