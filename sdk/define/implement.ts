import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Action, Fact } from "../../schemas/definitions/actions.ts";
import { type Parts, type Verifier, type Worker, withDelegates } from "../../schemas/definitions/workers.ts";
import { InputError } from "../../schemas/errors.ts";
import { validate } from "../../schemas/values/validation.ts";
import { checkPrices } from "./budget.ts";
import { madeBy } from "./checks.ts";
import type { Colony } from "./colony.ts";
import { contractOfPart } from "./documents.ts";

type Implementation = Action | Fact | Worker | Verifier;

const FIELDS = { action: "actions", fact: "facts", worker: "workers", verifier: "verifiers" } as const;
const Arguments = z.object({
  colony: madeBy("colony"),
  parts: z.array(z.union(Object.keys(FIELDS).map(madeBy), "must be an action, a fact, a worker or a verifier")),
});

/**
 * The same colony, with the code of the parts that one service runs. Each part must match the one that the colony declares
 * under its name, so make it from that one's `contract`.
 *
 * @example
 * export default implement(shop, [action({ ...refund.contract, execute: (input, { key }) => payments.refund(input, key) })]);
 */
export function implement<Input, Output>(
  colony: Colony<Input, Output>,
  parts: readonly Implementation[],
): Colony<Input, Output> {
  const checked = validate(Arguments, { colony, parts });
  if (!checked.ok) throw new InputError(`implement(): ${checked.problem}`);
  const { actions, facts, workers, verifiers, release } = colony.parts;
  const all = {
    actions: new Map(actions),
    facts: new Map(facts),
    workers: new Map(workers),
    verifiers: new Map(verifiers),
  };

  for (const [index, part] of parts.entries()) {
    const refuse = (problem: string) =>
      new InputError(`implement("${colony.name}"): the ${part.kind} ${part.name} ${problem}`);
    const named: Map<string, Implementation> = all[FIELDS[part.kind]];
    const declared = named.get(part.name);
    if (!declared) throw refuse(`is not in the colony, which has: ${[...named.keys()].join(", ") || "none"}`);
    if (parts.slice(0, index).some(({ kind, name }) => kind === part.kind && name === part.name))
      throw refuse("is given twice");
    // A pattern holds a worker to a stricter output than the worker declares, and that stays so.
    const narrows = declared.kind === "worker" ? declared.narrows : undefined;
    const differing = differences(narrows ?? declared, part);
    if (differing.length > 0)
      throw refuse(`differs from the colony's in its ${differing.join(", ")}. Declare those in the contract`);
    named.set(
      part.name,
      narrows && declared.kind === "worker" ? ({ ...part, output: declared.output } as Worker) : part,
    );
  }

  for (const plan of colony.plans) {
    const own = withDelegates(plan.workers).flatMap(({ name }) => all.workers.get(name) ?? []);
    checkPrices(`plan("${plan.name}")`, plan.budget, own);
  }
  return { ...colony, parts: { ...all, release } satisfies Parts };
}

/** Other services act on what the colony declares, so the code may claim nothing else. */
function differences(declared: Implementation, part: Implementation): string[] {
  const [expected, given] = [contractOfPart(declared), contractOfPart(part)];
  return Object.keys(expected).filter((field) => !isDeepStrictEqual(expected[field], given[field]));
}
