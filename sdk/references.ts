// Typed stand-ins for values that exist only once a mission runs.
import { InputError } from "../schemas/errors.ts";
import { canonical, type Json, parse } from "../schemas/json.ts";
import { REFERENCE } from "../schemas/plan.ts";

declare const VALUE: unique symbol;

/** A value of a running mission. It can be passed on, whole or by field, but not computed with. */
export type Ref<T> = { readonly [VALUE]: T } & ([T] extends [object]
  ? { readonly [K in keyof T]-?: Ref<T[K]> }
  : unknown);

/** A `T` in which any part may be a reference. */
export type Template<T> = { readonly [VALUE]: T } | (T extends object ? { [K in keyof T]: Template<T[K]> } : T);

/** What a template comes to once its references are filled in. */
export type Filled<T> = T extends { readonly [VALUE]: infer Value }
  ? Value
  : T extends object
    ? { [K in keyof T]: Filled<T[K]> }
    : T;

export function reference<T>(...path: Json[]): Ref<T> {
  const misuse = () => {
    throw new InputError("a plan's values exist only once a mission runs: pass them on, and compute in a worker");
  };
  return new Proxy({} as Ref<T>, {
    get(_target, key) {
      if (key === "toJSON") return () => ({ [REFERENCE]: path });
      return typeof key === "symbol" ? misuse() : reference(...path, key);
    },
    has: (_target, key) => key === "toJSON",
    ownKeys: misuse,
  });
}

export function templateOf(value: unknown): Json {
  return parse(canonical(value));
}
