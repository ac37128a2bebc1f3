// Detects drift, by comparing a worker's earliest attempts under one rubric with its latest, field by field.
import { isJsonObject, type Json, parse } from "../../schemas/values/json.ts";
import { MAX_ROWS, type ScratchDatabase } from "./scratch.ts";

export interface Drift {
  worker: string;
  rubric: string;
  /** `refusals`, or a part of the input or output, such as `input.amount`, `output.text length` or `input.kind = "sale"`. */
  what: string;
  /** The feature's mean in each window. For a yes-or-no feature, the mean is the share of attempts that have it. */
  before: number;
  after: number;
  /** How many attempts each window holds. */
  attempts: number;
}

type Features = Map<string, number>;
type DriftRow = { input: string | number; output: string | number | null; accepted: number };

const WINDOW = { least: 20, most: 500 };
/** The false alarm rate for one worker and rubric. It is divided among the features that are tested. */
const FALSE_ALARMS = 0.01;
const MAX_DEPTH = 3;
const MAX_FIELDS = 30;
const MAX_LABEL_LENGTH = 24;
const MAX_FOUND = 5;

export function drift(scratch: ScratchDatabase): Drift[] {
  const groups = scratch.all<{ worker: string; rubric: string; count: number }>(`
    select worker, rubric, count(*) count from tries where number = 1 and accepted is not null
    group by 1, 2 having count >= ${2 * WINDOW.least} order by count desc limit ${MAX_ROWS}`);
  return groups.flatMap(({ worker, rubric, count }) => {
    const attempts = Math.min(WINDOW.most, Math.floor(count / 2));
    const window = (direction: string) =>
      scratch.all<DriftRow>(
        `select tasks.sample input, tries.sample output, accepted from tries join tasks on tasks.id = task
         where tries.worker = ? and rubric = ? and number = 1 and accepted is not null
         order by started ${direction}, tries.id ${direction} limit ?`,
        [worker, rubric, attempts],
      );
    const found = shifts(window("asc").map(featuresOf), window("desc").reverse().map(featuresOf));
    return found.map((shift) => ({ worker, rubric, ...shift, attempts }));
  });
}

function featuresOf({ input, output, accepted }: DriftRow): Features {
  const features: Features = new Map([["refusals", 1 - accepted]]);
  function add(name: string, value: Json, depth: number): void {
    if (typeof value === "number") features.set(name, value);
    else if (Array.isArray(value)) features.set(`${name} length`, value.length);
    else if (typeof value === "string" && (value.length > MAX_LABEL_LENGTH || /\s/.test(value)))
      features.set(`${name} length`, value.length);
    else if (!isJsonObject(value)) features.set(`${name} = ${JSON.stringify(value)}`, 1);
    else if (depth < MAX_DEPTH) {
      for (const [key, member] of Object.entries(value).slice(0, MAX_FIELDS)) add(`${name}.${key}`, member, depth + 1);
    }
  }
  for (const [name, sample] of Object.entries({ input, output })) {
    if (typeof sample === "number") features.set(`${name} size`, sample);
    if (typeof sample === "string") add(name, parse(sample), 0);
  }
  return features;
}

/** A two-sample Kolmogorov-Smirnov test on each feature, with Bonferroni's correction. A missing feature is 0. */
function shifts(early: Features[], late: Features[]): Pick<Drift, "what" | "before" | "after">[] {
  const seen = new Map<string, number>();
  for (const features of [...early, ...late])
    for (const name of features.keys()) seen.set(name, (seen.get(name) ?? 0) + 1);
  // Each distinct id becomes a feature of its own, and such features are too rare to test.
  const names = [...seen].filter(([, count]) => count >= early.length / 10 + 2).map(([name]) => name);
  const critical = Math.sqrt(Math.log((2 * names.length) / FALSE_ALARMS) / early.length);
  const tested = names.map((what) => {
    // A try that gave no output is left out of the tests on outputs.
    const values = (side: Features[]) =>
      side
        .filter((own) => !what.startsWith("output") || [...own.keys()].some((name) => name.startsWith("output")))
        .map((own) => own.get(what) ?? 0);
    const [before, after] = [values(early), values(late)];
    const fewest = Math.min(before.length, after.length);
    const distance =
      fewest === 0 || isCounter([...before, ...after])
        ? 0
        : greatestGap(before, after) * Math.sqrt(fewest / early.length);
    return { what, before: mean(before), after: mean(after), distance };
  });
  const drifted = tested.filter(({ distance }) => distance > critical).sort((a, b) => b.distance - a.distance);
  return drifted.slice(0, MAX_FOUND).map(({ distance: _, ...shift }) => shift);
}

/** Serial numbers and timestamps always rise, which is not drift. */
function isCounter(values: number[]): boolean {
  const rises = values.filter((value, index) => value > (values[index - 1] ?? value)).length;
  return values.every(Number.isInteger) && rises > 0.75 * values.length;
}

function greatestGap(first: number[], second: number[]): number {
  const shareUpTo = (values: number[], bound: number) =>
    values.filter((value) => value <= bound).length / values.length;
  const gaps = [...new Set([...first, ...second])].map((bound) =>
    Math.abs(shareUpTo(first, bound) - shareUpTo(second, bound)),
  );
  return Math.max(...gaps);
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
