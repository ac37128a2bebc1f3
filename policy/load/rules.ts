// One gate, from its layers: the default for its reversibility, if there is one, and then its own keys.
import { MINUTE_MS } from "../../schemas/values/duration.ts";
import type { Rules, Target } from "../policy.ts";
import { eachOf, type PlacedCap, readCap } from "./caps.ts";
import { Checker, CONDITION, type Declarations, type Expectation, type Loading } from "./checker.ts";
import { parseFactKey, readFacts, stagesOf, type WrittenFact } from "./facts.ts";
import type { WrittenGate } from "./format.ts";
import { readHours } from "./hours.ts";
import { readApprovals, readPanels } from "./oversight.ts";
import { durationAt, type Place } from "./place.ts";
import { suggest } from "./suggest.ts";

export type Layer<Written = WrittenGate> = [Written, Place];

const LOCK: Expectation = {
  types: /^(string|int|list|list<(string|int|[A-Z])>)$/,
  description: "a string, an integer or a list of them",
};

export function readRules(layers: Layer[], target: Target, loading: Loading): { rules: Rules; caps: PlacedCap[] } {
  const { catalog, useZone } = loading;
  const writtenFacts = factsOf(layers);
  const requirements = itemsOf(under(layers, "require"));
  const writtenCaps = itemsOf(under(layers, "caps"));
  checkNames([...requirements, ...writtenCaps]);
  const checker = new Checker(loading, {
    target,
    worker: target.kind === "result" ? target.name : undefined,
    facts: new Map(writtenFacts.map(({ name, fact }) => [name, fact])),
    lets: letsOf(layers),
    caps: writtenCaps.map(([{ name }]) => name),
  });

  const lets = checker.lets();
  const facts = readFacts(writtenFacts, checker, catalog);
  const panels = readPanels(under(layers, "verify"), checker, catalog);
  const factsTimeoutMs = durationOf(under(layers, "factsTimeout")) ?? 10_000;
  const votingMs = Math.max(0, ...panels.map(({ demand }) => demand.timeoutMs));
  const baseKeepMs = 2 * (stagesOf(facts).length * factsTimeoutMs + votingMs) + 5 * MINUTE_MS;
  const caps = writtenCaps.map(([cap, place]) => ({ rule: readCap(cap, place, checker, useZone, baseKeepMs), place }));
  const hours = under(layers, "hours").map(([written, place]) => readHours(written, place, useZone));
  const rules: Rules = {
    facts,
    lets,
    evidence: readEvidence(layers, Object.keys(catalog.facts)),
    require: requirements.map(([{ name, check, message }, place]) => ({
      name,
      check: checker.check(check, place.in("check"), CONDITION).source,
      message: message?.trim() || null,
    })),
    caps: caps.map(({ rule }) => rule),
    hours: hours.at(-1) ?? null,
    locks: readLocks(layers, checker),
    approvals: readApprovals(under(layers, "approval"), checker),
    panels,
    validForMs: durationOf(under(layers, "validFor")) ?? 30_000,
    factsTimeoutMs,
  };
  return { rules, caps };
}

/** One key of each layer that has it. */
export function under<Written, Key extends keyof Written & string>(
  layers: Layer<Written>[],
  key: Key,
): Layer<NonNullable<Written[Key]>>[] {
  return layers.flatMap(([written, place]) => {
    const value = written[key];
    return value === undefined || value === null ? [] : [[value, place.in(key)] as const];
  });
}

function itemsOf<Item>(lists: Layer<Item[]>[]): Layer<Item>[] {
  return lists.flatMap(([items, place]) => items.map((item, index): Layer<Item> => [item, place.in(index)]));
}

/** The action's own key wins over the default's. */
function readEvidence(layers: Layer[], facts: string[]): string[] | null {
  const [written, place] = under(layers, "evidence").at(-1) ?? [];
  if (!written || written === true) return written ? [] : null;
  const known = [...facts, "input", "artifact"];
  for (const [index, source] of written.entries()) {
    if (!known.includes(source))
      place?.in(index).report(`unknown source of evidence ${source}${suggest(source, known)}`);
  }
  return written;
}

function durationOf(layers: Layer<string>[]): number | undefined {
  return layers.map(([text, place]) => durationAt(place, text)).at(-1);
}

function factsOf(layers: Layer[]): WrittenFact[] {
  const facts = new Map<string, WrittenFact>();
  for (const [written, place] of under(layers, "facts")) {
    const own = new Set<string>();
    for (const [key, input] of Object.entries(written)) {
      const { name, fact } = parseFactKey(key);
      if (own.has(name)) place.in(key).report(`two facts are named ${name}`, "key");
      own.add(name);
      facts.set(name, { name, fact, input, place: place.in(key) });
    }
  }
  return [...facts.values()];
}

function letsOf(layers: Layer[]): Declarations["lets"] {
  const lets: Declarations["lets"] = new Map();
  for (const [written, place] of under(layers, "let")) {
    for (const [name, source] of Object.entries(written)) lets.set(name, { source, place: place.in(name) });
  }
  return lets;
}

function checkNames(named: Layer<{ name: string }>[]): void {
  const seen = new Set<string>();
  for (const [{ name }, place] of named) {
    if (seen.has(name)) place.in("name").report(`another rule or cap here, or in the default, is named ${name}`);
    seen.add(name);
  }
}

function readLocks(layers: Layer[], checker: Checker): string[] {
  const locks = under(layers, "lock").flatMap(([written, place]) => eachOf(written, place));
  return locks.map(([written, place]) => {
    const { source, needs = [] } = checker.check(written, place, LOCK);
    if (needs.length > 0) place.report(`a lock is taken before facts are fetched, so it cannot read facts.${needs[0]}`);
    return source;
  });
}
