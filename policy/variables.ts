// The values that a gate's expressions can read. Each is worked out when first read, and once.
import type { Catalog, JsonSchema } from "../schemas/definitions/catalog.ts";
import type { Json } from "../schemas/values/json.ts";
import type { Evaluator, Program } from "./cel/evaluator.ts";
import { Shape } from "./cel/shape.ts";
import { LazyMap, lazyMap, passAsMap, toCel } from "./cel/values.ts";
import type { Facts, Subject } from "./gate.ts";
import { entry, type Rules, type Target } from "./policy.ts";

const shapes = new WeakMap<JsonSchema, Shape>();
const ANYTHING: JsonSchema = {};

export function shapeOf(schema: JsonSchema = ANYTHING): Shape {
  let shape = shapes.get(schema);
  if (!shape) {
    shape = new Shape(schema);
    shapes.set(schema, shape);
  }
  return shape;
}

/** The variables that hold what is judged: `Subject.value`, and what comes with it, if anything does. */
export function judgedIn(catalog: Catalog, { kind, name }: Target): [string, Shape][] {
  if (kind === "result") return [["output", shapeOf(entry(catalog.workers, name)?.output)]];
  if (kind === "fact") {
    const fact = entry(catalog.facts, name);
    return [
      ["input", shapeOf(fact?.input)],
      ["output", shapeOf(fact?.output)],
    ];
  }
  const action = entry(catalog.actions, name);
  const input: [string, Shape] = ["input", shapeOf(action?.input)];
  return kind === "undo" ? [input, ["receipt", shapeOf(action?.receipt)]] : [input];
}

interface Given {
  subject: Subject;
  facts: Facts;
  /** An undo's receipt, or a fact's output. */
  second: Json;
}

type Source = (given: Given, variables: Variables) => unknown;

export class Variables extends LazyMap {
  readonly #sources: Map<string, Source>;
  readonly #given: Given;

  constructor(sources: Map<string, Source>, given: Given) {
    super();
    this.#sources = sources;
    this.#given = given;
  }

  /** These variables, and one more or one replaced. A `let` still sees the originals. */
  with(name: string, value: unknown): Map<string, unknown> {
    return lazyMap([name, ...this.names()], (wanted) => (wanted === name ? value : this.get(wanted)));
  }

  protected names(): string[] {
    return [...this.#sources.keys()];
  }

  protected compute(name: string): unknown {
    return this.#sources.get(name)?.(this.#given, this);
  }
}
passAsMap(Variables);

export type Bind = (subject: Subject, facts: Facts, second?: Json) => Variables;

export function binder(catalog: Catalog, target: Target, rules: Pick<Rules, "facts" | "lets">, cel: Evaluator): Bind {
  const factShapes = new Map(rules.facts.map(({ name, fact }) => [name, shapeOf(entry(catalog.facts, fact)?.output)]));
  const factNames = [...factShapes.keys()];
  const actionNames = Object.keys(catalog.actions);
  const sources = new Map<string, Source>([
    ["now", ({ subject }) => new Date(subject.at)],
    ["mission", ({ subject }) => missionValue(catalog, subject.mission)],
    ["task", ({ subject }) => taskValue(catalog, subject.task)],
    ["facts", ({ facts }) => lazyMap(factNames, (name) => factValue(facts, name, factShapes.get(name)))],
    ["effects", ({ subject }) => lazyMap(actionNames, (action) => effectsValue(catalog, subject, action))],
  ]);
  for (const [index, [name, shape]] of judgedIn(catalog, target).entries()) {
    sources.set(name, ({ subject, second }) => toCel(index === 0 ? subject.value : second, shape, name));
  }
  for (const [name, source] of Object.entries(rules.lets)) {
    const program: Program = cel.compile(source);
    sources.set(name, (_given, variables) => program(variables));
  }
  return (subject, facts, second = subject.receipt) => new Variables(sources, { subject, facts, second });
}

function missionValue(catalog: Catalog, mission: Subject["mission"]): unknown {
  return lazyMap(["id", "scope", "input"], (name) => {
    if (name === "input") return toCel(mission.input, shapeOf(catalog.missionInput), "mission.input");
    return name === "id" ? mission.id : mission.scope;
  });
}

export function taskValue(catalog: Catalog, task: Subject["task"]): unknown {
  return lazyMap(["path", "worker", "input"], (name) => {
    if (name === "input") return toCel(task.input, shapeOf(entry(catalog.workers, task.worker)?.input), "task.input");
    return name === "path" ? task.path : task.worker;
  });
}

function factValue(facts: Facts, name: string, shape = shapeOf()): unknown {
  const value = entry(facts, name);
  if (value === undefined) throw new Error(`the fact ${name} is not at hand`);
  return toCel(value, shape, `facts.${name}`);
}

function effectsValue(catalog: Catalog, subject: Subject, action: string): unknown {
  const effects = subject.effects(action);
  if (effects === null) throw new Error(`this mission has applied ${action} too often for rules to read its effects`);
  const schemas = entry(catalog.actions, action);
  return effects.map((effect) =>
    lazyMap(["input", "receipt"], (name) => {
      const part = name === "input" ? "input" : "receipt";
      return toCel(effect[part], shapeOf(schemas?.[part]), `effects.${action}.${part}`);
    }),
  );
}
