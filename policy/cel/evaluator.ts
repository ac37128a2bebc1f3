// Turns expressions into functions. Types are checked at load, so here every variable is dynamic, which lets a
// nullable or mixed field hold whatever it holds.

import {
  type ASTNode,
  TypeError as CelTypeError,
  Environment,
  EvaluationError,
  ParseError,
} from "@marcbachmann/cel-js";
import { messageOf } from "../../schemas/errors.ts";
import type { Policy } from "../policy.ts";
import { entry } from "../policy.ts";
import { dateOf, Zone } from "../zone.ts";
import { ADDITIONS } from "./functions.ts";
import { walk } from "./syntax.ts";
import { ACCESSORS, DURATION, TIMESTAMP, toDuration, toTimestamp } from "./time.ts";

/** Throws where the expression fails. */
export type Program = (variables: Map<string, unknown>) => unknown;

export const CEL_OPTIONS = { enableOptionalTypes: true, homogeneousAggregateLiterals: false };

/** How many numbers all the calls of `range` in one expression may produce. */
const RANGE_BUDGET = 10_000;
const SYNCHRONOUS = { async: false };
const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
};

export class Evaluator {
  readonly #environment = new Environment({ ...CEL_OPTIONS, unlistedVariablesAreDyn: true });
  #rangeLeft = 0;

  constructor(zones: Policy["zones"]) {
    for (const { dynamic, handler } of ADDITIONS) this.#define(dynamic, handler);
    this.#define("range(int): list<int>", (end: bigint) => this.#range(0n, end));
    this.#define("range(int, int): list<int>", (start: bigint, end: bigint) => this.#range(start, end));
    this.#defineTime((name) => new Zone(name, zones));
    // The check at load refuses to mix a known int with a known double. This is for numbers that have no schema.
    for (const [operator, apply] of Object.entries(ARITHMETIC)) {
      const mixed = (left: bigint | number, right: bigint | number) => apply(Number(left), Number(right));
      this.#environment.registerOperator(`int ${operator} double: double`, mixed);
      this.#environment.registerOperator(`double ${operator} int: double`, mixed);
    }
  }

  /** Throws where the source is not CEL. */
  compile(source: string): Program & { tree: ASTNode } {
    const parsed = this.#environment.parse(source);
    walk(parsed.ast, redirect);
    walk(parsed.ast, composeText);
    const { error } = parsed.check();
    if (error) throw error;
    const program: Program = (variables) => {
      // A `let` is evaluated in the middle of the expression that first reads it.
      const outer = this.#rangeLeft;
      this.#rangeLeft = RANGE_BUDGET;
      try {
        return parsed(variables);
      } finally {
        this.#rangeLeft = outer;
      }
    };
    return Object.assign(program, { tree: parsed.ast });
  }

  #defineTime(zone: (name: string) => Zone): void {
    this.#define(`pure_duration(string): ${DURATION}`, toDuration);
    this.#define(`pure_timestamp(string): ${TIMESTAMP}`, (text: string) => toTimestamp(text));
    this.#define(`pure_timestamp(int): ${TIMESTAMP}`, (seconds: bigint) =>
      toTimestamp(new Date(Number(seconds) * 1000).toISOString()),
    );
    this.#define(`pure_timestamp(string, string): ${TIMESTAMP}`, (text: string, name: string) =>
      toTimestamp(text, zone(name)),
    );
    this.#define(`${TIMESTAMP}.date(string): string`, (at: Date, name: string) =>
      dateOf(zone(name).wall(at.getTime())),
    );
    for (const [accessor, read] of Object.entries(ACCESSORS)) {
      const inZone = (at: Date, name: string) => BigInt(read(new Date(zone(name).wall(at.getTime()))));
      this.#define(`${TIMESTAMP}.pure_${accessor}(string): int`, inZone);
      if (accessor === "getDayOfYear")
        this.#define(`${TIMESTAMP}.pure_${accessor}(): int`, (at: Date) => inZone(at, "UTC"));
    }
  }

  #define(signature: string, handler: (...values: never[]) => unknown): void {
    this.#environment.registerFunction(signature, (...values) => handler(...(values as never[])), SYNCHRONOUS);
  }

  #range(start: bigint, end: bigint): bigint[] {
    const length = end > start ? Number(end - start) : 0;
    this.#rangeLeft -= length;
    if (this.#rangeLeft < 0) throw new Error(`range may produce at most ${RANGE_BUDGET} numbers in one expression`);
    return Array.from({ length }, (_, index) => start + BigInt(index));
  }
}

/** cel-js lets no built-in function be replaced, so calls of those that depend on the host are renamed. */
function redirect(node: ASTNode): void {
  if (node.op === "call" && (node.args[0] === "timestamp" || node.args[0] === "duration")) {
    node.args[0] = `pure_${node.args[0]}`;
  } else if (node.op === "rcall" && Object.hasOwn(ACCESSORS, node.args[0])) {
    if (node.args[2].length > 0 || node.args[0] === "getDayOfYear") node.args[0] = `pure_${node.args[0]}`;
  }
}

/** Literals are put in the same Unicode form as values: see `Conversion`. */
function composeText(node: ASTNode): void {
  if (node.op === "value" && typeof node.args === "string") Object.assign(node, { args: node.args.normalize() });
}

export function isCelError(thrown: unknown): thrown is ParseError | CelTypeError | EvaluationError {
  return thrown instanceof EvaluationError || thrown instanceof CelTypeError || thrown instanceof ParseError;
}

/** Why an expression does not load, on one line. */
export function causeOf(thrown: unknown): string {
  if (!isCelError(thrown)) return messageOf(thrown);
  return thrown.summary.replaceAll("pure_", "").replaceAll("google.protobuf.", "");
}

const FAILURES: Record<string, string> = {
  no_such_key: "is absent",
  optional_value_missing: "is absent",
  division_by_zero: "divides by zero",
  modulo_by_zero: "divides by zero",
  numeric_overflow: "is too large a number",
  index_out_of_range: "is past the end of the list",
  invalid_regular_expression: "has an invalid regular expression",
};

/** Why an expression failed. An audit compares this, so it holds none of cel-js's wording. */
export function failureOf(thrown: unknown): string {
  if (!isCelError(thrown)) return messageOf(thrown);
  const { node, code } = thrown;
  const part = node?.input ? node.input.slice(node.start, node.end) : "a part of it";
  return `${part} ${entry(FAILURES, code) ?? "was given a value of the wrong type or form"}`;
}
