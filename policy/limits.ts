// The argument limits of a capability. They come with each proposal, so they are compiled when first met.
import type { Catalog } from "../schemas/definitions/catalog.ts";
import type { Evaluator, Program } from "./cel/evaluator.ts";
import { referencesOf } from "./cel/syntax.ts";
import { toBoolean } from "./cel/values.ts";
import type { Refusal, Subject } from "./gate.ts";
import { ruleError, together } from "./refusals.ts";
import { taskValue, type Variables } from "./variables.ts";

const CACHE_SIZE = 1000;

interface CompiledLimit {
  program: Program;
  readsOutput: boolean;
}

export class Limits {
  readonly #catalog: Catalog;
  readonly #cel: Evaluator;
  readonly #compiled = new Map<string, CompiledLimit>();

  constructor(catalog: Catalog, cel: Evaluator) {
    this.#catalog = catalog;
    this.#cel = cel;
  }

  check(subject: Subject, variables: Variables, { beforeFetch = false } = {}): Refusal | undefined {
    const refusals: Refusal[] = [];
    for (const { check, worker, taskInput } of subject.limits) {
      try {
        const { program, readsOutput } = this.#compile(check);
        if (beforeFetch && readsOutput) continue;
        const task = taskValue(this.#catalog, { path: subject.task.path, worker, input: taskInput });
        if (toBoolean(program(variables.with("task", task)))) continue;
        refusals.push({ code: "capability_limit", reason: `${worker} may do this only where ${check}`, rules: [] });
      } catch (thrown) {
        refusals.push(ruleError(`the limit ${check}`, thrown));
      }
    }
    return together(refusals);
  }

  #compile(check: string): CompiledLimit {
    let limit = this.#compiled.get(check);
    if (!limit) {
      const program = this.#cel.compile(check);
      limit = { program, readsOutput: referencesOf(program.tree).some(({ variable }) => variable === "output") };
      if (this.#compiled.size >= CACHE_SIZE) this.#compiled.clear();
      this.#compiled.set(check, limit);
    }
    return limit;
  }
}
