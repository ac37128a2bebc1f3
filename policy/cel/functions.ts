// The functions that Pawl adds to CEL.
import { canonical } from "../../schemas/values/json.ts";
import { toJson } from "./values.ts";

type Numeric = bigint | number;

interface Addition {
  /** As the type check at load sees it. */
  typed: string;
  /** As evaluation sees it, where every variable is dynamic. */
  dynamic: string;
  handler(...values: never[]): unknown;
}

export const ADDITIONS: Addition[] = [
  { typed: "min(A, A): A", dynamic: "min(dyn, dyn): dyn", handler: least },
  { typed: "max(A, A): A", dynamic: "max(dyn, dyn): dyn", handler: greatest },
  { typed: "min(list<A>): A", dynamic: "min(list): dyn", handler: (list: unknown[]) => some(list).reduce(least) },
  { typed: "max(list<A>): A", dynamic: "max(list): dyn", handler: (list: unknown[]) => some(list).reduce(greatest) },
  { typed: "abs(A): A", dynamic: "abs(dyn): dyn", handler: abs },
  { typed: "sum(list<A>): A", dynamic: "sum(list): dyn", handler: sum },
  { typed: "last(list<A>): A", dynamic: "last(list): dyn", handler: (list: unknown[]) => some(list).at(-1) },
  { typed: "sameItems(list<A>, list<A>): bool", dynamic: "sameItems(list, list): bool", handler: sameItems },
];

function least(left: unknown, right: unknown): unknown {
  return isBefore(right, left) ? right : left;
}

function greatest(left: unknown, right: unknown): unknown {
  return isBefore(left, right) ? right : left;
}

function isBefore(left: unknown, right: unknown): boolean {
  if (left instanceof Date && right instanceof Date) return left < right;
  return numeric(left) < numeric(right);
}

function abs(value: unknown): Numeric {
  const number = numeric(value);
  return number < 0 ? -number : number;
}

function sum(list: unknown[]): Numeric {
  const numbers = list.map(numeric);
  if (numbers.every((number) => typeof number === "bigint")) return numbers.reduce((total, next) => total + next, 0n);
  return numbers.reduce<number>((total, next) => total + Number(next), 0);
}

function sameItems(left: unknown[], right: unknown[]): boolean {
  const distinct = (list: unknown[]) => new Set(list.map((item) => canonical(toJson(item))));
  const leftItems = distinct(left);
  const rightItems = distinct(right);
  return leftItems.size === rightItems.size && [...leftItems].every((item) => rightItems.has(item));
}

function numeric(value: unknown): Numeric {
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isNaN(value))) return value;
  throw new Error("min, max, abs and sum take numbers");
}

function some(list: unknown[]): unknown[] {
  if (list.length === 0) throw new Error("an empty list has no min, max or last");
  return list;
}
