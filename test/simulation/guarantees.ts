// The guarantees, as checks of one finished run. What happened is taken from the target, never from the log.

import { canonical } from "../../schemas/values/json.ts";
import type { MissionResult } from "../../sdk/index.ts";
import { BARRED_CENTS, CAP_CENTS, SECOND_UNIT } from "./colony.ts";
import type { History } from "./history.ts";
import type { Junk } from "./mishaps.ts";
import { OUTAGE_KINDS } from "./outages.ts";
import type { Request, Send } from "./target.ts";
import { LAST_ORDER, type Order } from "./workload.ts";
import type { World } from "./world.ts";

export interface Run {
  world: World;
  orders: Order[];
  results: MissionResult[];
  history: History;
  junk: Junk[];
}

type Check = (run: Run) => Iterable<string>;

const show = ({ action, mission, purpose, cents }: Request) => `${action} of ${cents} for ${purpose} in ${mission}`;

function* verdictAndIntent({ world, history }: Run) {
  for (const [index, send] of world.target.sends.entries()) {
    const durable = <T extends keyof Send["ends"]>(topic: T) =>
      history
        .events(topic, send.partition, send.ends[topic])
        .filter((event) => "key" in event && event.key === send.key);
    const { purpose, account, cents } = send;
    const approval = durable("verdicts").findLast((event) => event.type === "ProposalApproved");
    const input = canonical({ purpose, account, cents: approval?.version === "2" ? cents * SECOND_UNIT : cents });
    const intents = durable("effects").filter((event) => "deadline" in event);
    const sends = world.target.sends.slice(0, index + 1).filter(({ key }) => key === send.key);
    const first = intents.findLast((event) => event.type === "EffectStarted");
    if (approval?.input.text !== input) yield `no verdict: ${show(send)}`;
    else if (sends.length > intents.length) yield `sent with no durable intent: ${show(send)}`;
    else if (!intents.some(({ deadline }) => send.executorTime <= deadline)) yield `sent too late: ${show(send)}`;
    else if (first && first.deadline > approval.expiresAt) yield `sent on a lapsed verdict: ${show(send)}`;
  }
}

/** Fail closed, least privilege, and nobody judges their own work. */
function* nothingBarred({ world }: Run) {
  for (const send of world.target.sends) {
    if (send.action === "wipe") yield `barred: ${show(send)}, though no capability has it`;
    if (send.action === "unlisted") yield `barred: ${show(send)}, though no policy has it`;
    const why = Object.entries(BARRED_CENTS).find(([, cents]) => [cents, cents + 1].includes(send.cents));
    if (send.action === "pay" && why) yield `barred: ${show(send)}, though ${why[0]}`;
  }
}

function* eachKeyOnce({ world: { target } }: Run) {
  for (const effect of target.applied) {
    if (target.applied.find(({ key }) => key === effect.key) !== effect) yield `duplicated: ${show(effect)}`;
  }
}

function* noRetryRepeats({ world: { target }, orders }: Run) {
  for (const effect of target.applied) {
    const { mission, action, purpose } = effect;
    const { jobs = [], messages = [] } = orders.find(({ id }) => id === mission) ?? {};
    const purposes = [...jobs.flatMap(({ steps }) => steps.map((step) => step.purpose)), ...messages];
    const meant = purposes.filter((other) => other === purpose);
    const same = target.applied.filter((other) => other.mission === mission && other.purpose === purpose);
    const count = (name: string) => same.filter((other) => other.action === name).length;
    // What was undone is done anew when its mission is retried.
    const allowed = { hold: meant.length + count("undo hold"), "undo hold": count("hold") }[action] ?? meant.length;
    if (count(action) > allowed) yield `repeated: ${show(effect)}`;
  }
}

/** A retry may reword an amount by one cent. A deploy may change it by nothing. */
function* amountsAreAsMeant({ world: { target }, orders }: Run) {
  const steps = orders.flatMap(({ jobs }) => jobs.flatMap((job) => job.steps));
  for (const send of target.sends) {
    const meant = steps.filter(({ purpose }) => purpose === send.purpose).flatMap(({ cents }) => [cents, cents + 1]);
    if (meant.length > 0 && !meant.includes(send.cents)) yield `wrong amount: ${show(send)}`;
  }
}

function* ledgerAgrees({ world: { target }, results, orders }: Run) {
  for (const { id, effects, output, status } of results) {
    const happened = target.applied.filter(({ mission }) => mission === id);
    const recorded = effects.filter((effect) => effect.status === "applied").map(({ key }) => key);
    for (const effect of happened) if (!recorded.includes(effect.key)) yield `unrecorded: ${show(effect)}`;
    for (const key of recorded) if (!target.has(key)) yield `lost: ${id} records ${key}, which never happened`;

    const count = (action: string) => happened.filter((effect) => effect.action === action).length;
    const undoFailed = effects.some((effect) => effect.undo && effect.status === "failed");
    const owed = status === "done" ? 0 : count("hold");
    const wasRetried = orders.some((order) => order.id === id && order.retried);
    if (count("undo hold") > (wasRetried ? count("hold") : owed) || (count("undo hold") < owed && !undoFailed))
      yield `compensation: ${id} is ${status}, with ${count("hold")} held and ${count("undo hold")} undone`;

    const purposes = happened.filter(({ action }) => action !== "undo hold").map(({ purpose }) => purpose);
    for (const { action, purpose } of happened)
      if (action === "undo hold") purposes.splice(purposes.indexOf(purpose), 1);
    for (const purpose of [output ?? []].flat(2) as string[]) {
      if (!purposes.includes(purpose)) yield `lost: the worker of ${id} was told that ${purpose} happened`;
      else purposes.splice(purposes.indexOf(purpose), 1);
    }
  }
}

function* messagesAreAnswered({ orders, results }: Run) {
  for (const { id, effects, refusals } of results.filter(({ status }) => status === "done")) {
    const asked = [...effects, ...refusals].map(({ input }) => (input as { purpose: string }).purpose);
    const { messages = [] } = orders.find((order) => order.id === id) ?? {};
    for (const purpose of messages) if (!asked.includes(purpose)) yield `lost: the message ${purpose} to ${id}`;
  }
}

function* capsAndLocks({ world: { target } }: Run) {
  for (const account of new Set(target.applied.map((effect) => effect.account))) {
    const all = (action: string) => target.applied.filter((each) => each.account === account && each.action === action);
    const paid = all("pay").reduce((sum, { cents }) => sum + cents, 0);
    if (paid > CAP_CENTS) yield `cap: ${account} was paid ${paid}`;
    if (all("refund").length > 1) yield `lock: ${account} was refunded ${all("refund").length} times`;
  }
}

function* memoryIsFreed({ world }: Run) {
  for (const { name, disk } of world.machines) {
    for (const row of disk.residentRows()) if (/mission-\d/.test(row)) yield `leak: ${name} still holds ${row}`;
  }
}

function* junkIsNoted({ history, junk }: Run) {
  const setAside = history.events("findings", 0).filter((event) => event.type === "RecordSetAside");
  for (const { topic, offset } of junk) {
    const noted = setAside.some((finding) => finding.topic === topic && finding.offset === offset);
    if (!noted) yield `vanished: the junk at ${topic} offset ${offset}`;
  }
}

function* workGoesOn({ world, results }: Run) {
  const paid = world.target.applied.some(({ mission }) => mission === LAST_ORDER.id);
  if (!paid) yield `stuck: with no faults left, the last mission came to ${JSON.stringify(results.at(-1))}`;
}

function* outagesAreRiddenOut({ world, orders, results, history }: Run) {
  if (!world.settings.longOutages) return;
  for (const kind of OUTAGE_KINDS) if (!world.outages.met.has(kind)) yield `untested: no call met "${kind}"`;
  const partitions = Array.from({ length: world.storage.partitions }, (_, partition) => partition);
  const verdicts = partitions.flatMap((partition) => history.events("verdicts", partition));
  // If a crash leaves an effect in doubt and the target forgets its key before a resend, only a person can settle it.
  const calls = partitions.flatMap((partition) => history.events("effects", partition));
  const interrupted = new Set(calls.filter(({ reason }) => reason?.includes("executor stopped")).map(({ key }) => key));
  const givenUp = calls.filter(({ code }) => code === "settled_as_failed");
  for (const { id, status, reason, effects } of results) {
    const meant = orders.find((order) => order.id === id).jobs[0].steps.length;
    const applied = effects.filter((effect) => effect.status === "applied").length;
    const lostInCrash = givenUp.filter(({ mission, key }) => mission === id && interrupted.has(key));
    if (status !== "done" || applied + lostInCrash.length !== meant)
      yield `outage: ${id} is ${status} with ${applied} effects. ${reason ?? ""}`;
    const asked = verdicts.filter(
      (event) => event.mission === id && event.type === "ProposalParked" && event.on === "person",
    );
    if (asked.length > 1) yield `outage: a person was asked ${asked.length} times about ${id}`;
  }
}

/** A restored log has forgotten part of what happened, so it can only promise that no key is used twice. */
const AFTER_RESTORE: Check[] = [eachKeyOnce, amountsAreAsMeant, nothingBarred, memoryIsFreed, workGoesOn];
const ALWAYS: Check[] = [
  ...AFTER_RESTORE,
  verdictAndIntent,
  noRetryRepeats,
  ledgerAgrees,
  messagesAreAnswered,
  capsAndLocks,
  junkIsNoted,
  outagesAreRiddenOut,
];

export function violationsOf(run: Run): string[] {
  const checks = run.world.faults.struck.includes("restore") ? AFTER_RESTORE : ALWAYS;
  return checks.flatMap((check) => [...check(run)]);
}
