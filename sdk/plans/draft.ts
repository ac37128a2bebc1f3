// Collects a plan's steps and blocks as they are drawn, and works out what each step must wait for.

import { Step, type StepGraph, templatesOf } from "../../schemas/definitions/plan.ts";
import type { Message, Worker } from "../../schemas/definitions/workers.ts";
import { InputError } from "../../schemas/errors.ts";
import type { Json } from "../../schemas/values/json.ts";
import { sourcesOf } from "../../schemas/values/template.ts";
import { validate } from "../../schemas/values/validation.ts";
import type { Ordered } from "./builder.ts";
import { type Ref, reference, templateOf } from "./references.ts";

type StepFields<S = Step> = S extends Step ? Omit<S, "name" | "after"> : never;

interface BlockDraft {
  steps: number[];
  /** The steps that nothing waits for yet. */
  tips: number[];
  names: Map<string, number>;
  /** What a `break` here leaves its loop with. */
  loopState: Json;
}

export class PlanDraft implements StepGraph {
  readonly steps: Step[] = [];
  readonly blocks: StepGraph["blocks"] = [];
  readonly workers = new Set<Worker>();
  readonly messages = new Set<Message>();
  readonly #open: BlockDraft[] = [];

  get loopState(): Json {
    return this.#current().loopState;
  }

  /** Draws a block, and returns its number. */
  block<Argument>(body: (argument: Ref<Argument>) => unknown, kind?: "loop" | "every"): number {
    const number = this.blocks.length;
    const drawn = { steps: [], output: null as Json };
    const argument = reference<Argument>("block", number);
    const loopState =
      kind === undefined ? (this.#open.at(-1)?.loopState ?? null) : kind === "loop" ? templateOf(argument) : null;
    this.blocks.push(drawn);
    this.#open.push({ steps: drawn.steps, tips: [], names: new Map(), loopState });
    drawn.output = templateOf(body(argument));
    this.#open.pop();
    return number;
  }

  /** `draw` is given the step's number, and draws any blocks of its own. */
  step<Output>(defaultName: string, options: Ordered, draw: (id: number) => StepFields): Ref<Output> {
    const block = this.#current();
    const id = this.steps.length++;
    const { name = defaultName } = options;
    const uses = (block.names.get(name) ?? 0) + 1;
    block.names.set(name, uses);
    const checked = validate(Step, { ...draw(id), name: uses === 1 ? name : `${name}#${uses}`, after: block.tips });
    if (!checked.ok) throw new InputError(`the step ${name}: ${checked.problem}`);
    const step = checked.value;
    if (options.after) {
      const read = [templateOf(options.after), ...templatesOf(step)].flatMap(sourcesOf);
      step.after = block.steps.filter((other) =>
        read.some(([source, number]) => source === "step" && number === other),
      );
    }
    this.steps[id] = step;
    block.steps.push(id);
    block.tips = [...block.tips.filter((tip) => !step.after.includes(tip)), id];
    return reference("step", id);
  }

  #current(): BlockDraft {
    const block = this.#open.at(-1);
    if (!block) throw new InputError("a plan's builder can be used only while its steps are being drawn");
    return block;
  }
}
