// Finds a plain `if`, `?:`, `&&`, `??` or `===` on a reference. JavaScript cannot report one: a reference is an object,
// so it is simply true, and `if (due) p.propose(…)` would always pay.
//
// So the plan is drawn again with a plain value in place of one reference. Code that only passes the reference on makes
// the same calls as before, with that value in them. Code that tests it makes other calls.
import { InputError } from "../../schemas/errors.ts";
import { REFERENCE } from "../../schemas/values/template.ts";
import type { PlanBuilder } from "./patterns.ts";
import { replacingReferences } from "./references.ts";

/** Bounds the time for a very large plan: the calls in all of its trial drawings together. */
const MAX_CALLS = 200_000;
const STATUSES = ["applied", "refused", "failed", "pending", "done"];
const COMPARED_LITERAL = /(?:[=!]==|\bcase)\s*(["'`].*?["'`]|-?[\d.]+)|(["'`][\w -]*["'`]|-?[\d.]+)\s*[=!]==/g;

type StepsFunction<Input> = (input: Input, p: PlanBuilder) => unknown;

/** `draw` runs the given steps on a new draft. `choices` are the texts that the plan's values can hold. */
export function refusePlainConditions<Input>(
  steps: StepsFunction<Input>,
  draw: (steps: StepsFunction<Input>) => void,
  choices: string[],
): void {
  const callsWith = (replace: Parameters<typeof replacingReferences>[0]) => {
    const calls: string[] = [];
    try {
      replacingReferences(replace, () => draw(traced(steps, calls)));
      return { calls, isWhole: true };
    } catch {
      // The plain value did not suit, as when a field is read of null. The calls up to there still count.
      return { calls, isWhole: false };
    }
  };
  const references = new Map<string, (string | number)[]>();
  const original = callsWith((address) => void references.set(JSON.stringify(address), address)).calls;
  const holders = new Set([...references.values()].map((address) => JSON.stringify(address.slice(0, -1))));
  const literals = [...comparedLiterals(String(steps)), ...choices];

  let budget = MAX_CALLS;
  // Fields come before the values that hold them, so that the error names the field.
  for (const [key, address] of [...references].reverse()) {
    const scalars = [true, false, ...literals, ...(address.at(-1) === "status" ? STATUSES : [])];
    // Reading a field of null throws, which ends the trial. Reading one of another plain value would go unnoticed.
    for (const value of new Set([null, ...(holders.has(key) ? [] : scalars)])) {
      budget -= original.length;
      if (budget < 0) return;
      const { calls, isWhole } = callsWith((other) => (JSON.stringify(other) === key ? { value } : undefined));
      const expected = (call: string | undefined) =>
        call?.replaceAll(`{"${REFERENCE}":${key}}`, () => JSON.stringify(value));
      const differs = calls.some((call, index) => call !== expected(original[index]));
      if (!differs && (!isWhole || calls.length === original.length)) continue;
      // Steps that read the clock or a counter differ by themselves.
      if (callsWith(() => undefined).calls.join() !== original.join()) return;
      throw new InputError(problemWith(address));
    }
  }
}

/** The same steps, which also list each call of the builder, and what each of their functions returns. */
function traced<Input>(steps: StepsFunction<Input>, calls: string[]): StepsFunction<Input> {
  const note = (...parts: unknown[]) => calls.push(JSON.stringify(parts, definitionsByName));
  function tracedArgument(value: unknown, depth = 0): unknown {
    if (typeof value === "function") {
      return (...args: unknown[]) => {
        const result = value(...args);
        note("return", result ?? null);
        return result;
      };
    }
    if (depth > 0 || typeof value !== "object" || value === null || "toJSON" in value || "kind" in value) return value;
    if (Array.isArray(value)) return value.map((item) => tracedArgument(item, 1));
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, tracedArgument(member, 1)]));
  }
  return (input, builder) => {
    const methods = Object.entries(builder).map(([name, method]) => [
      name,
      (...args: unknown[]) => {
        note(name, ...args);
        return method(...args.map((argument) => tracedArgument(argument)));
      },
    ]);
    return (tracedArgument(steps) as StepsFunction<Input>)(input, Object.fromEntries(methods));
  };
}

function definitionsByName(_key: string, value: unknown): unknown {
  const { kind, name } = (value ?? {}) as { kind?: unknown; name?: unknown };
  return typeof name === "string" && ["worker", "action", "message", "fact"].includes(kind as string) ? name : value;
}

function comparedLiterals(source: string): (string | number)[] {
  const literals = [...source.matchAll(COMPARED_LITERAL)].map(([, after, before]) => after ?? before ?? "");
  return literals.map((literal) => (/^["'`]/.test(literal) ? literal.slice(1, -1) : Number(literal)));
}

function problemWith([, , ...path]: (string | number)[]): string {
  const what = path.length > 0 ? `"${path.join(".")}"` : "a step's output or a block's input";
  return (
    `its steps test ${what} with plain JavaScript, such as if, ?:, &&, ?? or ===. That value exists only once a ` +
    "mission runs, so the test would always go the same way. Use p.when or p.match, or decide in a worker"
  );
}
