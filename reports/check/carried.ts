// The provenance of a value in a plan, worked out before any mission runs: which steps' outputs the value contains,
// and through how many unchecked steps it came.
import type { Json } from "../../schemas/values/json.ts";

export interface Chain {
  length: number;
  /** The ids of the chain's first steps. For a long loop, the list is shorter than `length`. */
  steps: number[];
}

export interface Carried {
  /** For each step, how many outputs of that step's tasks the value contains. */
  outputs: Map<number, number>;
  /** The longest run of unchecked steps that led to the value. */
  chain: Chain;
  /** The provenance of each member, if the plan shows how the value is made up. */
  members?: Map<string, Carried>;
}

export const NO_CHAIN: Chain = { length: 0, steps: [] };
export const EMPTY: Carried = { outputs: new Map(), chain: NO_CHAIN };

export function outputCount({ outputs }: Carried): number {
  return [...outputs.values()].reduce((sum, count) => sum + count, 0);
}

export function longest(chains: Chain[]): Chain {
  return chains.reduce((best, chain) => (chain.length >= best.length ? chain : best), NO_CHAIN);
}

export function memberOf(value: Carried, key: Json): Carried {
  return value.members ? (value.members.get(String(key)) ?? EMPTY) : value;
}

/** The provenance of an object or a list with these members. Two parts of one output still count as one output. */
export function composed(members: [key: string, value: Carried][]): Carried {
  const outputs = new Map<number, number>();
  for (const [, member] of members) {
    for (const [step, count] of member.outputs) outputs.set(step, Math.max(count, outputs.get(step) ?? 0));
  }
  return { outputs, chain: longest(members.map(([, { chain }]) => chain)), members: new Map(members) };
}

/** The worst case for a value that may be any one of these. */
export function eitherOf(values: Carried[]): Carried {
  const [fullest = EMPTY] = values.toSorted((first, second) => outputCount(second) - outputCount(first));
  const whole = { outputs: fullest.outputs, chain: longest(values.map(({ chain }) => chain)) };
  const keys = new Set(values.flatMap(({ members }) => [...(members?.keys() ?? [])]));
  if (values.some((value) => !value.members && value.outputs.size > 0) || keys.size === 0) return whole;
  return {
    ...whole,
    members: new Map([...keys].map((key) => [key, eitherOf(values.map((value) => memberOf(value, key)))])),
  };
}

/** The provenance of a list that holds `times` such values. */
export function copies({ outputs, chain }: Carried, times: number): Carried {
  return { outputs: new Map([...outputs].map(([step, count]) => [step, count * times])), chain };
}

/** The provenance of one item of a list, or of a list that is handed on as one thing. */
export function single({ outputs, chain }: Carried): Carried {
  return { outputs: new Map([...outputs.keys()].slice(0, 1).map((step) => [step, 1])), chain };
}
