import type { LabelRequest } from "../../schemas/definitions/labels.ts";
import type { Message } from "../../schemas/definitions/workers.ts";
import { InputError, messageOf } from "../../schemas/errors.ts";
import type { Colony, PolicySource } from "../define/colony.ts";
import { policyDocuments } from "../define/documents.ts";
import { answer } from "./client/answering.ts";
import type { Label } from "./client/labelling.ts";
import { giveLabel, labelRequests } from "./client/labelling.ts";
import {
  type Acting,
  cancel,
  type PauseTarget,
  release,
  type Settlement,
  setPause,
  settle,
} from "./client/operations.ts";
import { overridePolicy } from "./client/publishing.ts";
import {
  type Approval,
  approvals,
  type Confirmation,
  type ConfirmationFilter,
  confirmations,
} from "./client/requests.ts";
import { type MissionResult, type ResultOptions, resultOf } from "./client/results.ts";
import { retry, retryFailed } from "./client/retrying.ts";
import { Starter, type StartOptions } from "./client/starting.ts";
import { type Status, statusOf } from "./client/status.ts";
import {
  type MissionRecords,
  type ObjectiveInput,
  recordFix,
  recordsOf,
  retract,
  reviseObjective,
  sendMessage,
} from "./client/steering.ts";
import { connect, type LogOptions } from "./connect.ts";
import type { HandlerOptions } from "./gateway/mounting.ts";
import { warnOfSharedModels } from "./independence.ts";
import { SERVICES, type ServiceOptions } from "./services.ts";
import { checkColony, type Session, serve, warnOfIdleWorkers } from "./session.ts";
import { turnHostOf } from "./turns/host.ts";
import { followSettled, type SettledHandler } from "./turns/settled.ts";
import { openTurn, type Turn, type TurnOptions } from "./turns/turn.ts";

export interface OpenOptions extends LogOptions, ServiceOptions {
  /** On Kafka: host no services here, because they run elsewhere. */
  remote?: boolean | undefined;
}

export interface Mission<Output = unknown> {
  readonly id: string;
  result(options?: ResultOptions): Promise<MissionResult<Output>>;
}

/** A method that changes something resolves once the change is decided and durable, and throws if it is refused. */
export interface Runtime<Input = unknown, Output = unknown> {
  start(input: Input, options?: StartOptions): Promise<Mission<Output>>;
  /** The result of a mission that this or any other process started. */
  result(id: string, options?: ResultOptions): Promise<MissionResult<Output>>;
  /** Gives a mission a message, which is kept until its plan waits for it. Sending an id again does nothing. */
  send<Payload>(
    mission: string,
    message: Message<Payload>,
    payload: NoInfer<Payload>,
    options?: { id?: string },
  ): Promise<void>;
  status(): Promise<Status>;
  /** A mission's objective, evidence, attempts, backlog, budget and verifications. A list gives its latest rows. */
  records(mission: string, page?: { limit?: number; skip?: number }): Promise<MissionRecords>;
  /** Gives a mission a new version of its objective, which every later attempt is told. */
  revise(mission: string, objective: ObjectiveInput, acting?: Acting): Promise<void>;
  /** Withdraws evidence and all that was derived from it. What rested on it is worked out again. */
  retract(mission: string, evidence: string, acting: Acting & { note: string }): Promise<void>;
  /** Says that a cause, such as `worker:support`, is fixed. That puts its debt on trial and closes its breaker. */
  fix(cause: string, acting: Acting & { note: string }): Promise<void>;
  /** Says that the mission, or the result of one of its tasks, was right or wrong. */
  label(mission: string, label: Label): Promise<void>;
  /** The first 1,000 of what the policy has drawn to be labelled, and nobody has. */
  labelRequests(): Promise<LabelRequest[]>;

  /** Opens a turn of a conversation, in a colony that has no workers. Opening it again is a retry. */
  turn(options: TurnOptions): Promise<Turn>;
  /** Calls `handle` at least once for each of a turn's calls that was pending, and has ended. If it throws, it is called again. */
  onSettled(handle: SettledHandler): void;
  /** The gateway and the console as a fetch handler, for your own server and your own sign-in. */
  handler(options: HandlerOptions): (request: Request) => Promise<Response>;
  /** What waits for one named person's own yes. */
  confirmations(filter?: ConfirmationFilter): Promise<Confirmation[]>;
  confirm(id: string, acting: Pick<Acting, "via"> & { by: string }): Promise<void>;
  decline(id: string, acting: Pick<Acting, "via" | "note"> & { by: string }): Promise<void>;

  /** What waits for staff. */
  approvals(): Promise<Approval[]>;
  approve(id: string, acting?: Acting): Promise<void>;
  reject(id: string, acting?: Acting): Promise<void>;
  /** Resubmits the action with another input. It passes the council afresh, and the changer cannot approve it. */
  change(id: string, input: unknown, acting?: Acting): Promise<void>;
  cancel(mission: string, acting?: Acting): Promise<void>;
  /** Lets the published release go on with a held mission, and take its values as they are. */
  release(mission: string, acting?: Acting): Promise<void>;
  /** Opens a failed mission again. What was applied is not repeated, and what was undone is done anew. */
  retry(mission: string, acting?: Acting): Promise<void>;
  /** Retries every failed mission that matches. With `dryRun`, it only lists them. */
  retryFailed(options?: Parameters<typeof retryFailed>[1]): ReturnType<typeof retryFailed>;
  pause(target?: PauseTarget & Acting): Promise<void>;
  resume(target?: PauseTarget & Acting): Promise<void>;
  /** The target's word on an effect that it accepted, named by its reference or key. */
  settle(reference: string, settlement: Settlement & Acting): Promise<void>;
  /** A person's word on an unknown effect, named by its id or key. The note says how they know. */
  resolve(id: string, settlement: Settlement & Acting & { note: string }): Promise<void>;
  /** Puts a policy in force with no restart, and resolves with its version. The default reads the colony's again. */
  setPolicy(policy?: PolicySource): Promise<string>;
  /** Lets calls under way record their outcomes, and stops. Unfinished missions go on when the log is next opened. */
  close(): Promise<void>;
}

/**
 * Runs a colony in this process, on the embedded log or on Kafka. Missions left from an earlier run resume.
 *
 * @example
 * const runtime = await open(shop, { data: ".pawl" });
 * const mission = await runtime.start({ orderId: "A-17", complaint: "It came broken." }, { id: "ticket-1" });
 * console.log(await mission.result());
 * await runtime.close();
 */
export async function open<Input, Output>(
  colony: Colony<Input, Output>,
  options: OpenOptions = {},
): Promise<Runtime<Input, Output>> {
  const session = await openSession(colony, options);
  warnOfIdleWorkers(session.host, colony);
  session.lifetime.stopped.then(
    (failure) => failure && session.host.hub.logger.error(`the runtime stopped: ${failure.message}`),
    () => {},
  );
  return runtimeOf(colony, () => session);
}

export async function openSession(colony: Colony, options: OpenOptions): Promise<Session> {
  checkColony(colony);
  if (options.remote && !options.brokers)
    throw new InputError("Services can run elsewhere only on Kafka: give brokers and a registry.");
  const policy = policyDocuments(colony);
  return serve(await connect(options, "owner"), colony, policy, options.remote ? [] : SERVICES, options);
}

/** `session` is asked at each call, since a test's runtime outlives its crashes. */
export function runtimeOf<Input, Output>(
  colony: Colony<Input, Output>,
  session: () => Session,
): Runtime<Input, Output> {
  const client = () => session().client;
  const { actions } = colony.parts;
  let handlers = 0;
  const starters = new WeakMap<Session, Starter>();
  const result = (id: string, options?: ResultOptions) =>
    resultOf(client(), id, options) as Promise<MissionResult<Output>>;
  const done = async (operation: Promise<unknown>) => void (await operation);
  return {
    async start(input, options) {
      const starter = starters.get(session()) ?? new Starter(client(), colony);
      starters.set(session(), starter);
      const id = await starter.start(input, options);
      return { id, result: (until) => result(id, until) };
    },
    result,
    send: (mission, message, payload, options) =>
      done(sendMessage(client(), mission, message, payload, { id: options?.id, sender: colony.parts.release() })),
    status: () => statusOf(client()),
    records: (mission, page) => recordsOf(client(), mission, page),
    revise: (mission, objective, acting = {}) => done(reviseObjective(client(), mission, objective, acting)),
    retract: (mission, evidence, acting) => done(retract(client(), mission, evidence, acting)),
    fix: (cause, acting) => done(recordFix(client(), cause, acting)),
    label: (mission, label) => done(giveLabel(client(), mission, label)),
    labelRequests: () => labelRequests(client()),
    approvals: () => approvals(client()),
    approve: (id, acting = {}) => done(answer(client(), id, "approve", acting)),
    reject: (id, acting = {}) => done(answer(client(), id, "reject", acting)),
    change: (id, input, acting = {}) => done(answer(client(), id, { change: input }, acting, actions)),
    turn: (options) => openTurn(() => turnHostOf(client(), colony), options),
    onSettled: (handle) => followSettled(session(), colony, handle, handlers++),
    handler(options) {
      // Loaded only here, so that a program with no gateway starts without it.
      const mounted = import("./gateway/mounting.ts").then(({ mountGateway }) =>
        mountGateway(session(), colony, options),
      );
      mounted.catch((error) => session().host.hub.logger.error(`the handler cannot start: ${messageOf(error)}`));
      return async (request) => (await mounted)(request);
    },
    confirmations: (filter) => confirmations(client(), actions, filter),
    confirm: (id, acting) => done(answer(client(), id, "confirm", acting ?? {}, actions)),
    decline: (id, acting) => done(answer(client(), id, "decline", acting ?? {}, actions)),
    release: (mission, acting = {}) => done(release(client(), mission, acting)),
    retry: (mission, acting = {}) => done(retry(client(), mission, acting)),
    retryFailed: (options = {}) => retryFailed(client(), options),
    cancel: (mission, acting = {}) => done(cancel(client(), mission, acting)),
    pause: (target = {}) => done(setPause(client(), true, target)),
    resume: (target = {}) => done(setPause(client(), false, target)),
    settle: (reference, settlement) => done(settle(client(), "target", reference, settlement, settlement)),
    resolve: (id, settlement) => done(settle(client(), "person", id, settlement, settlement)),
    async setPolicy(source) {
      const policy = policyDocuments(colony, source);
      warnOfSharedModels(session().host, colony, policy);
      return overridePolicy(client(), policy);
    },
    close: () => session().lifetime.close(),
  };
}
