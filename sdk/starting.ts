// Starts missions, each id once.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { asStored } from "../infra/shell/artifacts.ts";
import { digest, partitionOf } from "../schemas/digest.ts";
import { InputError, messageOf } from "../schemas/errors.ts";
import { MAX_NAME_LENGTH, type Payload } from "../schemas/events/parts.ts";
import { canonical, checkDigits } from "../schemas/json.ts";
import { validate } from "../schemas/validation.ts";
import { budgetOf, MissionBudget } from "./budget.ts";
import { plainJsonSchema } from "./checks.ts";
import type { Client } from "./client.ts";
import type { Colony } from "./colony.ts";
import { planDocument } from "./documents.ts";
import type { Plan } from "./plan.ts";
import { type ObjectiveInput, objectiveOf } from "./steering.ts";

export interface StartOptions {
  /** Starting an id again with the same input joins that mission. With other input it is an error. */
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

interface Prepared {
  plan: Plan;
  document: Payload;
  hash: string;
  /** Its input schema gives plain JSON, so the parsed input is logged, with its defaults and without unknown fields. */
  plain: boolean;
  published: Map<number, Promise<unknown>>;
}

export class Starter {
  readonly #client: Client;
  readonly #colony: Colony;
  readonly #plans = new Map<string, Prepared>();

  constructor(client: Client, colony: Colony) {
    this.#client = client;
    this.#colony = colony;
  }

  /** Resolves with the mission's id once its start is on record. */
  async start(input: unknown, options: StartOptions = {}): Promise<string> {
    const { id = randomUUID(), by = null } = options;
    const prepared = this.#prepared(options.plan);
    const terms = termsOf(prepared.plan, options);
    const { value, scope } = this.#logged(id, input, prepared);
    if (this.#exists(id, value)) return id;
    const { hub, artifacts } = this.#client.host;
    const credential = await this.#client.operator();
    const partition = partitionOf(scope, hub.partitions);
    await this.#publish(prepared, partition);
    const stored = await hub.guard(Promise.resolve(artifacts.store(value, credential)));
    await this.#client.command(
      partition,
      { type: "StartMission", mission: id, scope, plan: prepared.hash, input: stored, by, ...terms },
      credential,
    );
    return id;
  }

  /** Whether the mission was started before. It throws if that was with other input. */
  started(id: string, input: unknown, plan?: string): boolean {
    return this.#exists(id, this.#logged(id, input, this.#prepared(plan)).value);
  }

  #exists(id: string, value: unknown): boolean {
    const earlier = this.#client.find(id)?.row;
    if (!earlier) return false;
    if (earlier.inputDigest === digest(asStored(value).text)) return true;
    throw new InputError(`id_taken: mission ${id} was already started with other input`);
  }

  #logged(id: string, input: unknown, { plan, plain }: Prepared): { value: unknown; scope: string } {
    checkName("A mission's id", id);
    const checked = validate(plan.input, input);
    if (!checked.ok) throw new InputError(`The input of mission ${id} does not fit: ${checked.problem}`);
    const value = plain ? checked.value : input;
    try {
      checkDigits(input);
      canonical(value);
    } catch (error) {
      throw new InputError(`The input of mission ${id} cannot be logged: ${messageOf(error)}`);
    }
    const field = this.#colony.scope;
    if (field === undefined) return { value, scope: "" };
    const scope = (value as Record<string, unknown> | null)?.[field];
    return {
      value,
      scope: checkName(
        `The scope of mission ${id}, its input's ${field},`,
        typeof scope === "number" ? String(scope) : scope,
      ),
    };
  }

  #prepared(name = this.#colony.plans[0].name): Prepared {
    const known = this.#plans.get(name);
    if (known) return known;
    const plan = planNamed(this.#colony, name);
    const document = planDocument(plan);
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

  async #publish({ document, hash, published }: Prepared, partition: number): Promise<void> {
    if (this.#client.views[partition]?.plans.get(hash)) return;
    const credential = await this.#client.operator();
    if (!published.has(partition))
      published.set(partition, this.#client.command(partition, { type: "PublishPlan", plan: document }, credential));
    await published.get(partition);
  }
}

const Terms = z.object({ priority: z.int().min(-100).max(100).default(0), budget: MissionBudget.optional() });

function termsOf(plan: Plan, options: StartOptions) {
  const checked = validate(Terms, options);
  if (!checked.ok) throw new InputError(`invalid_input: ${checked.problem}`);
  const { priority, budget } = checked.value;
  const objective = options.objective ? objectiveOf(options.objective) : null;
  return { priority, budget: budget ? budgetOf({ ...plan.budget, ...budget }) : null, objective };
}

export function planNamed({ plans }: Colony, name: string | undefined): Plan {
  const plan = name === undefined ? plans[0] : plans.find((each) => each.name === name);
  if (!plan)
    throw new InputError(`There is no plan ${name}. The colony has: ${plans.map((each) => each.name).join(", ")}.`);
  return plan;
}

function checkName(what: string, name: unknown): string {
  if (typeof name === "string" && name.length <= MAX_NAME_LENGTH && /^[^\p{Cc}\p{Cs}]+$/u.test(name)) return name;
  throw new InputError(`${what} must be text of 1 to ${MAX_NAME_LENGTH} characters, with no control characters.`);
}
