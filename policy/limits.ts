// The argument limits of a capability. They come with each proposal, so they are compiled when first met.
import type { Catalog } from "../schemas/definitions/catalog.ts";
import type { Evaluator } from "./cel/evaluator.ts";
import { referencesOf } from "./cel/syntax.ts";
import { toBoolean } from "./cel/values.ts";
import type { GateRefusal, GateSubject } from "./gate.ts";
import { ruleError, together } from "./refusals.ts";
import { taskValue, type Variables, withVariable } from "./variables.ts";

const CACHE_SIZE = 1000;

/** Checks all of `subject.limits`. With `beforeFetch`, the limits that read a fact's `output` are skipped. */
export type CheckLimits = (
  subject: GateSubject,
  variables: Variables,
  options?: { beforeFetch: boolean },
) => GateRefusal | undefined;

export function limitChecker(catalog: Catalog, cel: Evaluator): CheckLimits {
  const compiled = new Map<string, ReturnType<Evaluator["compile"]>>();
  function compile(check: string) {
    const program = compiled.get(check) ?? cel.compile(check);
    if (compiled.size >= CACHE_SIZE) compiled.clear();
    compiled.set(check, program);
    return program;
  }

  return (subject, variables, options) => {
    const refusals: GateRefusal[] = [];
    for (const { check, worker, taskInput } of subject.limits) {
      try {
        const program = compile(check);
        if (options?.beforeFetch && referencesOf(program.tree).some(({ variable }) => variable === "output")) continue;
        const task = taskValue(catalog, { path: subject.task.path, worker, input: taskInput }, { open: subject.open });
        if (toBoolean(program(withVariable(variables, "task", task)))) continue;
        refusals.push({ code: "capability_limit", reason: `${worker} may do this only where ${check}`, rules: [] });
      } catch (thrown) {
        refusals.push(ruleError(`the limit ${check}`, thrown));
      }
    }
    return together(refusals);
  };
}
