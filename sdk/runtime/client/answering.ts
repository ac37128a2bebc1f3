// A person's answer to a request. It is checked here first, so that a mistake is told at once, and leaves no trace.

import { KeyedQueue } from "../../../infra/async/keyed-queue.ts";
import { OPERATOR } from "../../../infra/keys/keyring.ts";
import type { Delivery } from "../../../infra/stream/delivery.ts";
import { entry } from "../../../policy/policy.ts";
import { CHANGE_REFUSED, objectionTo } from "../../../schemas/consent.ts";
import { describeAction } from "../../../schemas/definitions/describing.ts";
import { SESSION_WORKER } from "../../../schemas/definitions/session.ts";
import type { Parts } from "../../../schemas/definitions/workers.ts";
import { InputError } from "../../../schemas/errors.ts";
import { clip, type Payload, pack } from "../../../schemas/events/parts.ts";
import { isBlankName, samePerson } from "../../../schemas/values/names.ts";
import { misfit } from "../../../schemas/values/validation.ts";
import { checkChange } from "../../../services/council/validation.ts";
import { catalogOf, type View } from "../../../views/overview/state.ts";
import type { Client } from "./client.ts";
import { type Acting, signing } from "./operations.ts";
import { requestOf, type WaitingRequest } from "./requests.ts";

type GivenAnswer = "approve" | "reject" | "confirm" | "decline" | { change: unknown };

/** How long a change waits for its facts and votes, before it is reported as on record and not yet decided. */
const CHANGE_PATIENCE_MS = 10_000;

/** Answers to one request take turns, so that each is checked against those before it. */
const answerQueues = new WeakMap<Client, KeyedQueue>();

/** `actions` are the colony's, where it is at hand. Resolves with false if the answer is recorded but not yet decided. */
export function answer(
  client: Client,
  id: string,
  given: GivenAnswer,
  acting: Acting,
  actions: Parts["actions"] = new Map(),
): Promise<boolean> {
  const queue = answerQueues.get(client) ?? new KeyedQueue();
  answerQueues.set(client, queue);
  return queue.run(id, () => sendAnswer(client, id, given, acting, actions));
}

async function sendAnswer(client: Client, id: string, given: GivenAnswer, acting: Acting, actions: Parts["actions"]) {
  await client.catchUp();
  const partition = client.views.findIndex(({ proposals }) => proposals.get(id));
  const view = client.views[partition];
  const request = view && requestOf(client, view, view.proposals.must(id));
  if (!request)
    throw new InputError(`not_waiting: ${id} does not wait for a person: it was answered, has expired, or never was`);
  const { by, credential } = await signing(client, acting);
  const [answer, input] = typeof given === "string" ? [given, null] : (["change", pack(given.change)] as const);
  const problem = input && request.kind === "action" && changeProblem(view, request.name, input, actions);
  if (problem) throw new InputError(`invalid_input: ${problem}`);
  const note = answer === "confirm" ? clip(describeAction(actions, request)) : (acting.note ?? "");
  const command = { type: "AnswerRequest", proposal: id, answer, input, note, by, via: acting.via ?? null } as const;
  const objection = objectionTo(respelled(request, by.name), command, by);
  if (objection) throw new InputError(`${objection.code}: ${objection.reason}`);
  const unnamed = samePerson(by.name, OPERATOR.principal) && !acting.authenticated;
  const why = unnamed && answer !== "reject" ? whyNameIsNeeded(request) : undefined;
  if (why) throw new InputError(`name_required: ${why}, so say who you are: give --by NAME, or { by } in a program`);
  if (answer !== "change") return client.command(partition, command, credential);

  let change: string | undefined;
  function noteChange({ event }: Delivery, from: number): void {
    const isOurs = from === partition && event.type === "ProposalAdmitted" && event.replaces === id;
    if (isOurs && event.value.text === input?.text) change = event.proposal;
  }
  client.listeners.add(noteChange);
  const decided = await client
    .command(partition, command, credential)
    .finally(() => client.listeners.delete(noteChange));
  return decided && (change === undefined || verdictOnChange(client, view, request, change));
}

/** Throws if the council refuses the change, in which case the request still waits. */
async function verdictOnChange(client: Client, view: View, request: WaitingRequest, change: string): Promise<boolean> {
  const isJudged = () => !view.proposals.get(change) || !view.proposals.get(request.id);
  const patience = new AbortController();
  const cancel = client.host.hub.clock.after(CHANGE_PATIENCE_MS, () => patience.abort());
  const rests = () => isJudged() || view.proposals.must(change).parked !== null;
  await client.until(request.mission, rests, patience.signal).finally(cancel);
  const ending = view.answered.get(change);
  if (ending && view.answered.get(request.id)?.next !== change)
    throw new InputError(`${CHANGE_REFUSED}: The request stands as it was. ${ending.reason}`, { code: CHANGE_REFUSED });
  return isJudged();
}

/** The colony's own schema, if it is at hand, also has refinements. */
export function changeProblem(view: View, name: string, input: Payload, actions: Parts["actions"]): string | undefined {
  const action = actions.get(name);
  if (action) return misfit(action.input, input);
  const logged = entry(catalogOf(view)?.actions ?? {}, name);
  return logged && checkChange(logged.input, input)?.reason;
}

/** The council compares names exactly. This gives the request with each other spelling of `name` replaced by `name`. */
function respelled(request: WaitingRequest, name: string): WaitingRequest {
  const respell = (other: string) => (samePerson(other, name) ? name : other);
  return {
    ...request,
    barred: request.barred.map(respell),
    approvers: request.approvers.map((approver) => ({ ...approver, name: respell(approver.name) })),
  };
}

/** Someone who gives no name could be anyone, so they cannot answer a request that has to tell people apart. */
function whyNameIsNeeded({ replaces, tiers, barred }: WaitingRequest): string | undefined {
  const [proposer, worker, ...askers] = barred;
  const needed = Math.max(...tiers.map((tier) => tier.needed));
  if (needed > 1) return `${needed} different people must approve this`;
  const asker = askers.find((name) => !isBlankName(name));
  if (asker !== undefined)
    return `${asker} ${worker === SESSION_WORKER ? "asked for this" : "started this mission"} and cannot approve it`;
  if (replaces) return `${proposer} changed this input and cannot approve it`;
  return undefined;
}
