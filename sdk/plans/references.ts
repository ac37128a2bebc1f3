// Typed stand-ins for values that exist only once a mission runs.
import { InputError } from "../../schemas/errors.ts";
import { canonical, type Json, parse } from "../../schemas/values/json.ts";
import { REFERENCE, type ValueSource } from "../../schemas/values/template.ts";

declare const VALUE: unique symbol;

type Stand<T> = { readonly [VALUE]: T };

/** A value of a running mission. It can be passed on, whole or by field, but not computed with. */
export type Ref<T> = Stand<T> &
  ([T] extends [readonly (infer Item)[]]
    ? { readonly length: Stand<number>; readonly [index: number]: Ref<Item> }
    : [T] extends [object]
      ? { readonly [K in keyof T]-?: Ref<T[K]> }
      : unknown);

/** A `T` in which any part may be a reference. */
export type Template<T> = Stand<T> | (T extends object ? { [K in keyof T]: Template<T[K]> } : T);

/** What a template comes to once its references are filled in. Nothing comes to null. */
export type Filled<T> =
  T extends Stand<infer Value>
    ? Value
    : T extends object
      ? { -readonly [K in keyof T]: Filled<T[K]> }
      : T extends void
        ? null
        : T;

type Replace = (address: [ValueSource, number, ...string[]]) => { value: unknown } | undefined;

let replace: Replace | undefined;

/** While `draw` runs, each reference that is about to be made is shown to `replacer`, which may give a value instead. */
export function replacingReferences(replacer: Replace, draw: () => void): void {
  const outer = replace;
  replace = replacer;
  try {
    draw();
  } finally {
    replace = outer;
  }
}

export function reference<T>(source: ValueSource, number: number, ...path: string[]): Ref<T> {
  const replacement = replace?.([source, number, ...path]);
  if (replacement) return replacement.value as Ref<T>;
  const misuse = () => {
    throw new InputError("a plan's values exist only once a mission runs: pass them on, and compute in a worker");
  };
  return new Proxy({} as Ref<T>, {
    get(_target, key) {
      if (key === "toJSON") return () => ({ [REFERENCE]: [source, number, ...path] });
      return typeof key === "symbol" ? misuse() : reference(source, number, ...path, key);
    },
    has: (_target, key) => key === "toJSON",
    ownKeys: misuse,
  });
}

export function templateOf(value: unknown): Json {
  if (value instanceof Promise) throw new InputError("a plan is drawn at once, so no part of it can be async");
  return parse(canonical(value));
}
