// Starts missions, each id once.

import { randomUUID } from "node:crypto";
import { z } from "zod";
import { asStored, type SplitValue, splitValue } from "../../../infra/shell/large-values.ts";
import { yieldToIo } from "../../../infra/time/clock.ts";
import type { PlanGraph } from "../../../schemas/definitions/plan.ts";
import { namesOf } from "../../../schemas/definitions/release.ts";
import { SESSION_WORKER, type TurnRequest } from "../../../schemas/definitions/session.ts";
import { withDelegates } from "../../../schemas/definitions/workers.ts";
import { InputError, LogError, messageOf } from "../../../schemas/errors.ts";
import { startDigest } from "../../../schemas/events/commands.ts";
import { MAX_NAME_LENGTH, type Payload, unpack } from "../../../schemas/events/parts.ts";
import { digest, partitionOf } from "../../../schemas/values/digest.ts";
import { checkDigits } from "../../../schemas/values/json.ts";
import { plainJsonSchema } from "../../../schemas/values/json-schema.ts";
import { validate } from "../../../schemas/values/validation.ts";
import { budgetOf, checkPrices, MissionBudget } from "../../define/budget.ts";
import type { Colony } from "../../define/colony.ts";
import { planDocument } from "../../define/documents.ts";
import type { Plan } from "../../plans/plan.ts";
import type { Client } from "./client.ts";
import { type ObjectiveInput, objectiveOf } from "./steering.ts";

export interface StartOptions {
  /** Starting an id again with the same input joins that mission. With other input or another plan it is an error. */
  id?: string | undefined;
  /** The name of a plan other than the colony's first. */
  plan?: string | undefined;
  /** The person who asks for the mission, who can then approve nothing in it. */
  by?: string | undefined;
  /** From -100 to 100. Its tasks get free slots before those of a lower one. The default is 0. */
  priority?: number | undefined;
  /** Each limit given here replaces the plan's. */
  budget?: MissionBudget | undefined;
  /** In place of the plan's. */
  objective?: ObjectiveInput | undefined;
}

interface StartRequest extends StartOptions {
  /** The only scopes that the caller may use. */
  scopes?: readonly string[] | undefined;
  /** For a session: the turn to open, once its partition is known. A session that exists needs no input. */
  turn?: (partition: number) => TurnRequest;
}

interface PreparedPlan {
  plan: Plan;
  document: Payload;
  hash: string;
  /** Its input schema gives plain JSON, so the parsed input is logged, with its defaults and without unknown fields. */
  plain: boolean;
  published: Map<number, Promise<unknown>>;
}

/** A mission's input as the log keeps it. */
interface LoggedInput {
  value: SplitValue;
  /** Whether a digest is of that value, or of the input as it was given, which a default that is newer than the mission has not changed. */
  matches(inputDigest: string): boolean;
  scope: string;
}

export class Starter {
  readonly #client: Client;
  readonly #colony: Colony;
  readonly #plans = new Map<string, PreparedPlan>();
  readonly #planNames = new Map<string, string>();
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor(client: Client, colony: Colony) {
    this.#client = client;
    this.#colony = colony;
  }

  /** Resolves with the mission's id once its start is on record. */
  async start(input: unknown, options: StartRequest = {}): Promise<string> {
    const { id = randomUUID() } = options;
    // Starts of one id take turns, so that each sees the one before.
    const begin = () => this.#start(id, input, options);
    const turn = this.#underWay.get(id)?.then(begin, begin) ?? begin();
    this.#underWay.set(id, turn);
    try {
      await turn;
      return id;
    } finally {
      if (this.#underWay.get(id) === turn) this.#underWay.delete(id);
    }
  }

  /** Whether the mission was started before. It throws if that was with other input or another plan. */
  started(id: string, input: unknown, plan?: string): boolean {
    const prepared = this.#prepared(plan);
    return this.#exists(id, this.#logged(id, input, prepared), prepared.plan);
  }

  /** The name of the plan that a mission follows. A plan that was edited, or that has `formerly`, is still that plan. */
  planOf(id: string): string | undefined {
    const found = this.#client.find(id);
    if (!found) return undefined;
    const hash = found.row.plan;
    if (!this.#planNames.has(hash)) this.#planNames.set(hash, (unpack(found.view.plans.must(hash)) as PlanGraph).name);
    const name = this.#planNames.get(hash) ?? "";
    return this.#colony.plans.find(({ formerly }) => formerly.includes(name))?.name ?? name;
  }

  async #start(id: string, input: unknown, options: StartRequest): Promise<void> {
    const { by = null, turn } = options;
    const prepared = this.#prepared(options.plan);
    if (!turn && prepared.plan.workers.some(({ name }) => name === SESSION_WORKER))
      throw new InputError(
        `invalid_input: ${this.#colony.name} has no workers, so it runs no mission by itself. Open a turn`,
      );
    const terms = termsOf(prepared.plan, options);
    if (turn && input === undefined && !this.#client.find(id)) await this.#client.catchUp();
    const found = this.#client.find(id);
    if (found) checkScope(found.row.scope, options);
    if (found && turn) {
      if (input !== undefined) this.#exists(id, this.#logged(id, input, prepared), prepared.plan);
      await this.#publish(prepared, found.partition);
      const command = { type: "OpenTurn", mission: id, turn: turn(found.partition) } as const;
      return void (await this.#client.command(found.partition, command, await this.#client.operator()));
    }
    const logged = this.#logged(id, turn ? (input ?? {}) : input, prepared);
    checkScope(logged.scope, options);
    if (this.#exists(id, logged, prepared.plan)) return;
    const { value, scope } = logged;
    const { hub, artifacts } = this.#client.host;
    // Splitting a large input has held the process up already, and so will writing it.
    if (value.parts.length > 0) await yieldToIo(hub.clock);
    const credential = await this.#client.operator();
    const partition = partitionOf(scope.normalize(), hub.partitions);
    await this.#publish(prepared, partition);
    const stored = await hub.guard(Promise.resolve(artifacts.storeSplit(value, credential)));
    const home = partitionOf(id, hub.partitions);
    if (options.id !== undefined && this.#colony.scope !== undefined && home !== partition) {
      const claim = { type: "ClaimMissionId", id, digest: startDigest({ scope, input: stored }) } as const;
      if (!(await this.#client.command(home, claim, credential)))
        throw new LogError(`Mission ${id} was not started: no orchestrator answered the claim to its id.`);
    }
    await this.#client.command(
      partition,
      {
        type: "StartMission",
        mission: id,
        scope,
        plan: prepared.hash,
        input: stored,
        by,
        ...terms,
        turn: turn?.(partition) ?? null,
      },
      credential,
    );
    // Another process may have started this id meanwhile, and the orchestrator compares only the input.
    this.#exists(id, logged, prepared.plan);
  }

  #exists(id: string, { matches }: LoggedInput, plan: Plan): boolean {
    const earlier = this.#client.find(id)?.row;
    if (!earlier) return false;
    const taken = (how: string) => new InputError(`id_taken: mission ${id} was already started with ${how}`);
    if (this.planOf(id) !== plan.name)
      throw taken(
        `the plan ${this.planOf(id)}, so ${plan.name} needs another id. If the plan was renamed, give it formerly instead`,
      );
    if (!matches(earlier.inputDigest)) throw taken("other input");
    return true;
  }

  #logged(id: string, input: unknown, { plan, plain }: PreparedPlan): LoggedInput {
    checkName("A mission's id", id);
    const checked = validate(plan.input, input);
    if (!checked.ok) throw new InputError(`The input of mission ${id} does not fit: ${checked.problem}`);
    const value = plain ? checked.value : input;
    let split: SplitValue;
    try {
      checkDigits(input);
      split = splitValue(value);
    } catch (error) {
      throw new InputError(`The input of mission ${id} cannot be logged: ${messageOf(error)}`);
    }
    const matches = (known: string) => known === digest(split.payload.text) || (plain && known === digestIfJson(input));
    return { value: split, matches, scope: this.#scopeOf(id, value) };
  }

  #scopeOf(id: string, value: unknown): string {
    const field = this.#colony.scope;
    if (field === undefined) return "";
    const scope = (value as Record<string, unknown> | null)?.[field];
    const name = typeof scope === "number" ? String(scope) : scope;
    return checkName(`The scope of mission ${id}, its input's ${field},`, name);
  }

  #prepared(name = this.#colony.plans[0].name): PreparedPlan {
    const known = this.#plans.get(name);
    if (known) return known;
    const plan = planNamed(this.#colony, name);
    const document = planDocument(plan, this.#colony.parts);
    const prepared = {
      plan,
      document,
      hash: digest(document.text),
      plain: plainJsonSchema(plan.input) !== undefined,
      published: new Map(),
    };
    this.#plans.set(name, prepared);
    return prepared;
  }

  async #publish({ plan, document, hash, published }: PreparedPlan, partition: number): Promise<void> {
    if (this.#client.views[partition]?.plans.get(hash)) return;
    const credential = await this.#client.operator();
    // A plan says what its workers may do, so a key that can only start may not publish one.
    if (credential.identity.kind === "starter")
      throw new LogError(
        `This release of the plan ${plan.name} is not published. Run pawl policy publish with this colony.`,
      );
    if (!published.has(partition))
      published.set(partition, this.#client.command(partition, { type: "PublishPlan", plan: document }, credential));
    await published.get(partition);
  }
}

function checkScope(scope: string, { scopes }: StartRequest): void {
  if (scopes && !scopes.includes(scope.normalize()))
    throw new InputError(`not_permitted: the caller may use only the scope ${scopes.join(" or ")}`);
}

const Terms = z.object({ priority: z.int().min(-100).max(100).default(0), budget: MissionBudget.optional() });

function termsOf(plan: Plan, options: StartOptions) {
  const checked = validate(Terms, options);
  if (!checked.ok) throw new InputError(`invalid_input: ${checked.problem}`);
  const { priority, budget } = checked.value;
  checkPrices("The mission", budget, withDelegates(plan.workers));
  const objective = options.objective ? objectiveOf(options.objective) : null;
  return { priority, budget: budget ? budgetOf({ ...plan.budget, ...budget }) : null, objective };
}

export function planNamed({ plans }: Colony, name: string | undefined): Plan {
  const plan = name === undefined ? plans[0] : plans.find((each) => namesOf(each).includes(name));
  if (!plan)
    throw new InputError(`There is no plan ${name}. The colony has: ${plans.map((each) => each.name).join(", ")}.`);
  return plan;
}

/** Fields that the schema drops need not be JSON. */
function digestIfJson(input: unknown): string | undefined {
  try {
    return digest(asStored(input).text);
  } catch {
    return undefined;
  }
}

export function checkName(what: string, name: unknown): string {
  if (typeof name === "string" && name.length <= MAX_NAME_LENGTH && /^[^\p{Cc}\p{Cs}]+$/u.test(name)) return name;
  throw new InputError(`${what} must be text of 1 to ${MAX_NAME_LENGTH} characters, with no control characters.`);
}
