// The values that a gate's expressions can read. Each is worked out when first read, and once.
import type { Catalog, JsonSchema } from "../schemas/definitions/catalog.ts";
import type { Json } from "../schemas/values/json.ts";
import type { Evaluator } from "./cel/evaluator.ts";
import { CelShape } from "./cel/shape.ts";
import { lazyMap, toCel } from "./cel/values.ts";
import type { Facts, GateSubject } from "./gate.ts";
import { entry, type Rules, type Target } from "./policy.ts";

const shapes = new WeakMap<JsonSchema, CelShape>();
const ANYTHING: JsonSchema = {};

export function shapeOf(schema: JsonSchema = ANYTHING): CelShape {
  let shape = shapes.get(schema);
  if (!shape) {
    shape = new CelShape(schema);
    shapes.set(schema, shape);
  }
  return shape;
}

/** The variables that hold what is judged: `Subject.value`, and what comes with it, if anything does. */
export function judgedIn(catalog: Catalog, { kind, name }: Target): [string, CelShape][] {
  if (kind === "result") return [["output", shapeOf(entry(catalog.workers, name)?.output)]];
  if (kind === "fact") {
    const fact = entry(catalog.facts, name);
    return [
      ["input", shapeOf(fact?.input)],
      ["output", shapeOf(fact?.output)],
    ];
  }
  const action = entry(catalog.actions, name);
  const input: [string, CelShape] = ["input", shapeOf(action?.input)];
  return kind === "undo" ? [input, ["receipt", shapeOf(action?.receipt)]] : [input];
}

export type Variables = Map<string, unknown>;

/** Adds or replaces one variable. A `let` still sees the original variables. */
export function withVariable(variables: Variables, name: string, value: unknown): Variables {
  return lazyMap([name, ...variables.keys()], (wanted) => (wanted === name ? value : variables.get(wanted)));
}

/** Makes the variables for one proposal. `outcome` is an undo's receipt, or a fact's output. */
export type Bind = (subject: GateSubject, facts: Facts, outcome?: Json) => Variables;

export function binder(catalog: Catalog, target: Target, rules: Pick<Rules, "facts" | "lets">, cel: Evaluator): Bind {
  const factShapes = new Map(rules.facts.map(({ name, fact }) => [name, shapeOf(entry(catalog.facts, fact)?.output)]));
  const factNames = [...factShapes.keys()];
  const actionNames = Object.keys(catalog.actions);
  const getters = new Map<
    string,
    (given: { subject: GateSubject; facts: Facts; outcome: Json }, all: Variables) => unknown
  >([
    ["now", ({ subject }) => new Date(subject.at)],
    ["mission", ({ subject }) => missionValue(catalog, subject.mission)],
    ["task", ({ subject }) => taskValue(catalog, subject.task)],
    ["facts", ({ facts }) => lazyMap(factNames, (name) => factValue(facts, name, factShapes.get(name)))],
    ["effects", ({ subject }) => lazyMap(actionNames, (action) => effectsValue(catalog, subject, action))],
  ]);
  for (const [index, [name, shape]] of judgedIn(catalog, target).entries()) {
    getters.set(name, ({ subject, outcome }) => toCel(index === 0 ? subject.value : outcome, shape, name));
  }
  for (const [name, source] of Object.entries(rules.lets)) {
    const program = cel.compile(source);
    getters.set(name, (_given, all) => program(all));
  }
  const names = [...getters.keys()];
  return (subject, facts, outcome = subject.receipt) => {
    const all: Variables = lazyMap(names, (name) => getters.get(name)?.({ subject, facts, outcome }, all));
    return all;
  };
}

function missionValue(catalog: Catalog, mission: GateSubject["mission"]): unknown {
  return lazyMap(["id", "scope", "input"], (name) => {
    if (name === "input") return toCel(mission.input, shapeOf(catalog.missionInput), "mission.input");
    return name === "id" ? mission.id : mission.scope;
  });
}

export function taskValue(catalog: Catalog, task: GateSubject["task"]): unknown {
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

function effectsValue(catalog: Catalog, subject: GateSubject, action: string): unknown {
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
